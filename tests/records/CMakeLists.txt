keima_test(records
  SOURCES recorded_scores_test.cpp records_test.cpp sgf_mutation_test.cpp sgf_test.cpp
  LIBRARIES keima_records nlohmann_json::nlohmann_json)
