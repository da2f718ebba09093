keima_module(api KIND cold
  SOURCES duplicate_event.cpp given_settings.cpp match_session.cpp networks.cpp
          players.cpp settings.cpp sprt_watch.cpp
          public/catalogue.cpp public/download.cpp public/store.cpp
  PUBLIC keima_gtp keima_train nlohmann_json::nlohmann_json)
keima_optimise_least(keima_api)

set(weights "${PROJECT_SOURCE_DIR}/weights")
set_source_files_properties(networks.cpp PROPERTIES
  COMPILE_DEFINITIONS "KEIMA_WEIGHTS=\"${weights}\""
  OBJECT_DEPENDS "${weights}/default.safetensors;${weights}/zero.safetensors")
