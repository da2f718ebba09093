keima_module(train
  SOURCES checkpoint.cpp feed.cpp latest_network.cpp metrics.cpp replay_window.cpp run_folder.cpp
          stored_games.cpp train_options.cpp training_loop.cpp training_row.cpp
  PUBLIC keima_selfplay
  PRIVATE nlohmann_json::nlohmann_json)

if(KEIMA_TORCH)
  add_subdirectory(torch)
endif()
