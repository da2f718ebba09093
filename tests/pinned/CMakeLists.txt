keima_test(pinned SOURCES pinned_test.cpp LIBRARIES keima_train keima_cpu_learner)
