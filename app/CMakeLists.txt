add_executable(keima
  analysis_command.cpp
  bench_command.cpp benchmark.cpp command.cpp console.cpp devices_command.cpp games_command.cpp
  gtp_command.cpp main.cpp match_command.cpp net_command.cpp networks.cpp options_command.cpp
  players.cpp rate_command.cpp run_settings.cpp selfplay_command.cpp settings.cpp sgf_command.cpp
  sprt_watch.cpp standings_output.cpp train_command.cpp tuning.cpp)
target_link_libraries(keima PRIVATE keima_gtp keima_train cxxopts::cxxopts
                                    nlohmann_json::nlohmann_json)
keima_compile_as(keima cold)
if(KEIMA_TORCH)
  add_dependencies(keima keima_torch)
endif()

set(default_network "${PROJECT_SOURCE_DIR}/weights/default.safetensors")
set_source_files_properties(networks.cpp PROPERTIES
  COMPILE_DEFINITIONS "KEIMA_DEFAULT_NETWORK=\"${default_network}\""
  OBJECT_DEPENDS "${default_network}")
