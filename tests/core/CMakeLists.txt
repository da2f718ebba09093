keima_test(core
  SOURCES gnugo_test.cpp ladders_test.cpp pass_alive_test.cpp position_test.cpp
          recorded_scores_test.cpp records_test.cpp scoring_test.cpp sgf_mutation_test.cpp
          sgf_test.cpp slow_rules_test.cpp
  LIBRARIES keima_core nlohmann_json::nlohmann_json)
