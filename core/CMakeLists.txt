keima_module(core
  SOURCES board.cpp coupons.cpp handicap.cpp ladders.cpp notation.cpp pass_alive.cpp position.cpp
          rules.cpp scoring.cpp seki.cpp
  COLD rules_text.cpp sgf_cleaning.cpp sgf_decoding.cpp sgf_game.cpp sgf_komi.cpp sgf_parser.cpp
       sgf_reader.cpp sgf_result.cpp sgf_tree.cpp sgf_values.cpp sgf_writer.cpp
       records/archive.cpp records/converter.cpp records/gib.cpp records/ngf.cpp
       records/record_files.cpp records/seal.cpp records/server_formats.cpp records/ugf.cpp
       standard_view.cpp teire.cpp
  PUBLIC keima_base)
