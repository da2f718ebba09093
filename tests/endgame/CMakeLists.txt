keima_test(endgame
  SOURCES canonical_test.cpp known_values_test.cpp life_and_death_test.cpp sums_test.cpp
  LIBRARIES keima_endgame keima_records)
