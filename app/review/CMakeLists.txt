keima_module(review KIND cold SOURCES annotation.cpp game_review.cpp PUBLIC keima_gtp)
