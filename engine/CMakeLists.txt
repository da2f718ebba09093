keima_module(engine
  SOURCES ending/fight.cpp ending/rollouts.cpp ending/shapes.cpp
  COLD clock.cpp levels.cpp move_timer.cpp pass_check.cpp
       play_options.cpp player.cpp resignation.cpp analysis/analysis_options.cpp
       analysis/pool.cpp analysis/queue.cpp ending/dead_stones.cpp ending/finished_game.cpp
       ending/group_status.cpp ending/sensible_moves.cpp review/annotation.cpp
       review/game_review.cpp
  PUBLIC keima_endgame keima_records keima_search nlohmann_json::nlohmann_json)
