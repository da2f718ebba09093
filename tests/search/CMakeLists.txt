keima_test(search
  SOURCES analysis_test.cpp in_flight_test.cpp root_test.cpp search_test.cpp
  LIBRARIES keima_search)
