# A program of its own, since it replaces LibTorch's allocator.
keima_test(learner_memory
  SOURCES limited_memory.cpp presets_test.cpp splitting_test.cpp trial_test.cpp
          ../learner/training_support.cpp
  LIBRARIES keima_train keima_cpu_learner keima_test_reference "${KEIMA_C10_LIBRARY}")
target_include_directories(learner_memory_tests SYSTEM PRIVATE "${KEIMA_TORCH_INCLUDE}")
# The program serves as the child process of first contact.
add_dependencies(learner_memory_tests keima)
