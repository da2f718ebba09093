keima_test(gtp SOURCES gtp_test.cpp LIBRARIES keima_gtp)
