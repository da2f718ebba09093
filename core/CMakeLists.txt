keima_module(core
  SOURCES board.cpp handicap.cpp notation.cpp pass_alive.cpp position.cpp rules.cpp scoring.cpp
          sgf_game.cpp sgf_parser.cpp sgf_reader.cpp sgf_writer.cpp
  PUBLIC keima_base)
