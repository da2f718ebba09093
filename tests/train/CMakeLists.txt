keima_test(train
  SOURCES rating_budget_test.cpp rows_test.cpp run_folder_test.cpp schedule_test.cpp stages_test.cpp
          trend_test.cpp
  LIBRARIES keima_train)

add_subdirectory(learner)
add_subdirectory(nfs)
if(KEIMA_TORCH)
  add_subdirectory(memory)
endif()

# tests/cli/test_unusable_gpu.py preloads this.
add_library(driver_stand_in MODULE driver_stand_in.cpp)
