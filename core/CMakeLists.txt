keima_module(core
  SOURCES board.cpp notation.cpp pass_alive.cpp position.cpp rules.cpp scoring.cpp sgf_writer.cpp
  PUBLIC keima_base)
