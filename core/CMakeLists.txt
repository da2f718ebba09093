keima_module(core
  SOURCES board.cpp handicap.cpp ladders.cpp notation.cpp pass_alive.cpp position.cpp
          rules.cpp scoring.cpp seki.cpp variants/atari_go.cpp variants/coupons.cpp
  COLD rules_text.cpp standard_view.cpp teire.cpp
  PUBLIC keima_base)
