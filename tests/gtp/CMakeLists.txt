keima_test(gtp SOURCES analysis_pool_test.cpp analysis_server_test.cpp gtp_test.cpp
  mutation_test.cpp LIBRARIES keima_gtp)
