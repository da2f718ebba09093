keima_test(core
  SOURCES gnugo_test.cpp ladders_test.cpp pass_alive_test.cpp position_test.cpp scoring_test.cpp
          slow_rules_test.cpp
  LIBRARIES keima_records nlohmann_json::nlohmann_json)
