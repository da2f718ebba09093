keima_test(train SOURCES rows_test.cpp LIBRARIES keima_train)

if(KEIMA_TORCH)
  add_subdirectory(torch)
endif()
