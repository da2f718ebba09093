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
