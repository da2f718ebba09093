keima_module(selfplay
  SOURCES game_end.cpp game_record.cpp game_start.cpp label.cpp record_format.cpp
          selfplay_game.cpp worker.cpp
          distil/game_plan.cpp distil/given_games.cpp distil/labeller.cpp
          distil/made_games.cpp distil/teacher.cpp
  COLD game_mix.cpp recording_worker.cpp selfplay_options.cpp shard_reader.cpp shard_writer.cpp
       unfinished_file.cpp distil/distil_options.cpp
  PUBLIC keima_variants
  PRIVATE zstd::libzstd_shared)
