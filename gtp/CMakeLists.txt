keima_module(gtp
  SOURCES commands.cpp engine.cpp protocol.cpp
  PUBLIC keima_search)
