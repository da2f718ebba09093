keima_module(selfplay
  SOURCES game_record.cpp game_start.cpp record_format.cpp scheduler.cpp scheduler_pool.cpp
          selfplay_game.cpp worker.cpp
  COLD recording_worker.cpp selfplay_options.cpp shard_reader.cpp shard_writer.cpp
       unfinished_file.cpp
  PUBLIC keima_search
  PRIVATE zstd::libzstd_shared)
