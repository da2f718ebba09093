keima_module(variants KIND cold
  SOURCES ancient_ending.cpp coupon_adapter.cpp coupon_adviser.cpp exact_endgames.cpp playing.cpp
  PUBLIC keima_engine)
