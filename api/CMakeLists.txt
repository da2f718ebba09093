keima_module(api KIND cold
  SOURCES duplicate_event.cpp exact_endgames.cpp match_session.cpp networks.cpp players.cpp
          settings.cpp sprt_watch.cpp ../app/command.cpp ../app/commands/match.cpp
          ../app/console.cpp ../app/duplicate_output.cpp ../app/standings_output.cpp
  PUBLIC keima_gtp keima_train
  PRIVATE cxxopts::cxxopts)

set(default_network "${PROJECT_SOURCE_DIR}/weights/default.safetensors")
set_source_files_properties(networks.cpp PROPERTIES
  COMPILE_DEFINITIONS "KEIMA_DEFAULT_NETWORK=\"${default_network}\""
  OBJECT_DEPENDS "${default_network}")
