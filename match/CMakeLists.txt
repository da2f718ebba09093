keima_module(match
  SOURCES baselines.cpp batched_game.cpp elo.cpp own_agent.cpp thinker.cpp
  COLD conditions.cpp duplicate_table.cpp game_result.cpp gtp_client.cpp margin.cpp match_folder.cpp
       matchpoints.cpp openings.cpp outside_agent.cpp player.cpp referee.cpp result_files.cpp
       schedule.cpp sprt.cpp standings.cpp table.cpp tournament.cpp
  PUBLIC keima_selfplay
  PRIVATE nlohmann_json::nlohmann_json)
