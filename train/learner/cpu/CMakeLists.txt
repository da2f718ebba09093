keima_module(cpu_learner
  SOURCES batch.cpp cpu_learner.cpp differentiator.cpp gradient_kernels.cpp layer_weights.cpp
          objective.cpp runner.cpp updater.cpp
  COLD parameters.cpp program.cpp
  PUBLIC keima_learning
  PRIVATE keima_cpu hwy::hwy)
# Highway includes this file again for each instruction set.
set_source_files_properties(gradient_kernels.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
