keima_test(train
  SOURCES rating_budget_test.cpp rows_test.cpp run_folder_test.cpp schedule_test.cpp stages_test.cpp
          trend_test.cpp
  LIBRARIES keima_train)

add_subdirectory(learner)
