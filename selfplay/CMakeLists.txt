keima_module(selfplay
  SOURCES game_record.cpp game_start.cpp record_format.cpp selfplay_game.cpp worker.cpp
  COLD recording_worker.cpp selfplay_options.cpp shard_reader.cpp shard_writer.cpp
       unfinished_file.cpp
  PUBLIC keima_variants
  PRIVATE zstd::libzstd_shared)
