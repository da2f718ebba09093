keima_test(search SOURCES root_test.cpp search_test.cpp LIBRARIES keima_search)
