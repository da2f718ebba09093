keima_module(gtp
  SOURCES commands.cpp dead_stones.cpp engine.cpp protocol.cpp
  PUBLIC keima_search)
