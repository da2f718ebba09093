keima_module(cpu
  SOURCES cpu_backend.cpp equalisation.cpp input_convolution_table.cpp kernels.cpp plan.cpp
          tiling.cpp weights.cpp workspace.cpp
  PUBLIC keima_model
  PRIVATE hwy::hwy)
# Highway includes this file again for each instruction set.
set_source_files_properties(kernels.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# A compiler that fused multiplies and adds as it pleased could round a row by its place in a batch.
target_compile_options(keima_cpu PRIVATE -ffp-contract=off)
