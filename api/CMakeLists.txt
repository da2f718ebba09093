keima_module(api KIND cold
  SOURCES duplicate_event.cpp given_settings.cpp match_session.cpp networks.cpp
          players.cpp settings.cpp sprt_watch.cpp
  PUBLIC keima_gtp keima_train nlohmann_json::nlohmann_json)
keima_optimise_least(keima_api)

set(default_network "${PROJECT_SOURCE_DIR}/weights/default.safetensors")
set_source_files_properties(networks.cpp PROPERTIES
  COMPILE_DEFINITIONS "KEIMA_DEFAULT_NETWORK=\"${default_network}\""
  OBJECT_DEPENDS "${default_network}")
