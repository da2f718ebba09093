keima_test(match
  SOURCES elo_test.cpp openings_test.cpp own_player_test.cpp referee_test.cpp sprt_test.cpp
          tournament_test.cpp trials_test.cpp
  LIBRARIES keima_gtp keima_match)
