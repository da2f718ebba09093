keima_test(train SOURCES rows_test.cpp LIBRARIES keima_train)

add_subdirectory(learner)
