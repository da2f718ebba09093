# What the Python package shares with the program.
keima_module(frontend KIND cold
  SOURCES command.cpp console.cpp duplicate_event.cpp duplicate_output.cpp exact_endgames.cpp
          match_command.cpp match_session.cpp networks.cpp players.cpp settings.cpp sprt_watch.cpp
          standings_output.cpp
  PUBLIC keima_endgame keima_gtp keima_train nlohmann_json::nlohmann_json
  PRIVATE cxxopts::cxxopts)

add_subdirectory(review)
add_subdirectory(serve)

add_executable(keima
  analysis_command.cpp bench_command.cpp benchmark.cpp devices_command.cpp duplicate_command.cpp
  endgame_command.cpp games_command.cpp gtp_command.cpp main.cpp net_command.cpp
  net_eval_command.cpp options_command.cpp peak.cpp problem_file.cpp rate_command.cpp
  review_command.cpp review_copy.cpp run_settings.cpp selfplay_command.cpp serve_command.cpp
  sgf_command.cpp sgf_files.cpp signature.cpp solve_command.cpp train_command.cpp tuning.cpp)
target_link_libraries(keima PRIVATE keima_serve)
keima_compile_as(keima cold)
if(KEIMA_TORCH)
  add_dependencies(keima keima_torch)
endif()

set(default_network "${PROJECT_SOURCE_DIR}/weights/default.safetensors")
set_source_files_properties(networks.cpp PROPERTIES
  COMPILE_DEFINITIONS "KEIMA_DEFAULT_NETWORK=\"${default_network}\""
  OBJECT_DEPENDS "${default_network}")
