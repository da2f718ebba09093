file(GLOB variants CONFIGURE_DEPENDS variants/*.cpp)
keima_module(core
  SOURCES board.cpp cell_set.cpp handicap.cpp ladders.cpp notation.cpp pass_alive.cpp position.cpp
          rules.cpp scoring.cpp seki.cpp ${variants}
  COLD game_spec.cpp rules_text.cpp standard_view.cpp teire.cpp
  PUBLIC keima_base)
