keima_module(match
  SOURCES baselines.cpp batched_game.cpp conditions.cpp elo.cpp game_result.cpp gtp_client.cpp
          match_folder.cpp openings.cpp outside_agent.cpp own_agent.cpp player.cpp referee.cpp
          result_files.cpp schedule.cpp sprt.cpp standings.cpp table.cpp thinker.cpp tournament.cpp
  PUBLIC keima_selfplay
  PRIVATE nlohmann_json::nlohmann_json)
