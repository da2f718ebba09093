keima_module(records KIND cold
  SOURCES archive.cpp record_files.cpp seal.cpp servers/converter.cpp servers/formats.cpp
          servers/gib.cpp servers/ngf.cpp servers/ugf.cpp sgf/cleaning.cpp sgf/decoding.cpp
          sgf/game.cpp sgf/komi.cpp sgf/parser.cpp sgf/reader.cpp sgf/result.cpp sgf/tree.cpp
          sgf/values.cpp sgf/writer.cpp
  PUBLIC keima_core)
