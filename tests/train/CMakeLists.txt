keima_test(train
  SOURCES pace_test.cpp rating_budget_test.cpp rows_test.cpp run_folder_test.cpp trend_test.cpp
  LIBRARIES keima_train)

add_subdirectory(learner)
