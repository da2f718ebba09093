keima_test(learner
  SOURCES learner_test.cpp losses_test.cpp optimiser_test.cpp staging_test.cpp training_support.cpp
  LIBRARIES keima_torch_loader keima_test_reference)
add_dependencies(learner_tests keima_torch)
