keima_test(selfplay
  SOURCES device_test.cpp distil_test.cpp game_end_test.cpp game_mix_test.cpp game_start_test.cpp
    shard_test.cpp worker_test.cpp
  LIBRARIES keima_selfplay keima_test_reference)
