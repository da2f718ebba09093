keima_test(base SOURCES files_test.cpp options_test.cpp random_test.cpp LIBRARIES keima_base)
