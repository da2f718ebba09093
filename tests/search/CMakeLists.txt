keima_test(search SOURCES analysis_test.cpp clock_test.cpp judgement_test.cpp levels_test.cpp root_test.cpp search_test.cpp LIBRARIES keima_search)
