keima_module(match
  SOURCES baselines.cpp batched_game.cpp rating/elo.cpp
  COLD conditions.cpp competitor.cpp game_result.cpp gtp_client.cpp match_folder.cpp openings.cpp
       outside_player.cpp own_player.cpp referee.cpp result_files.cpp schedule.cpp table.cpp
       tournament.cpp
       duplicate/matchpoints.cpp duplicate/table.cpp rating/margin.cpp rating/sprt.cpp
       rating/standings.cpp rating/standings_json.cpp rating/trials.cpp
  PUBLIC keima_selfplay
  PRIVATE nlohmann_json::nlohmann_json)
