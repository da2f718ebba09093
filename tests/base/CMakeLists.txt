keima_test(base
  SOURCES encoding_test.cpp files_test.cpp line_reader_test.cpp options_test.cpp random_test.cpp
          thread_pool_test.cpp
  LIBRARIES keima_base)
