keima_module(endgame
  SOURCES canonical.cpp forcing.cpp local_board.cpp local_game.cpp proof_search.cpp sum_search.cpp
          thermograph.cpp
  COLD analysis.cpp best_move.cpp life_and_death.cpp points.cpp
  PUBLIC keima_core)
