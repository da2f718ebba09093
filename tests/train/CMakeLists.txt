keima_test(train SOURCES pace_test.cpp rows_test.cpp LIBRARIES keima_train)

add_subdirectory(learner)
