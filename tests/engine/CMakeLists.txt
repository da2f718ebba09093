keima_test(engine
  SOURCES clock_test.cpp dead_stones_test.cpp finished_game_test.cpp levels_test.cpp
  LIBRARIES keima_engine)
