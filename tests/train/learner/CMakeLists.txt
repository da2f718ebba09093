keima_test(learner
  SOURCES learner_test.cpp losses_test.cpp native_test.cpp optimiser_test.cpp staging_test.cpp
          training_support.cpp
  LIBRARIES keima_cpu keima_cpu_learner keima_torch_loader keima_test_reference)

if(KEIMA_TORCH)
  target_compile_definitions(learner_tests PRIVATE KEIMA_TORCH)
  add_dependencies(learner_tests keima_torch)
  # The same tests on the other learner, in one process, since each would load LibTorch afresh.
  add_test(NAME TorchLearner COMMAND learner_tests --gtest_filter=-Native*)
  set_tests_properties(TorchLearner PROPERTIES ENVIRONMENT KEIMA_TEST_DEVICE=cpu)
endif()

if(KEIMA_TORCH AND KEIMA_CUDA_KERNELS)
  keima_test(training_kernels SOURCES training_kernels_test.cpp
    LIBRARIES keima_cuda keima_net keima_test_cases keima_torch_kernels)
  target_compile_definitions(training_kernels_tests PRIVATE
    KEIMA_EMULATOR="$<TARGET_FILE:emulated_driver>")
  add_dependencies(training_kernels_tests emulated_driver)
endif()
