keima_module(cuda_driver KIND cold SOURCES cards.cpp driver.cpp PUBLIC keima_base)
if(NOT KEIMA_CUDA_KERNELS)
  return()
endif()

add_executable(compile_kernels compile_kernels.cpp)
target_link_libraries(compile_kernels PRIVATE keima::nvrtc fmt::fmt)
keima_optimise_least(compile_kernels)
# The tool is no part of what a sanitizer checks, and NVRTC leaks.
target_compile_options(compile_kernels PRIVATE -fno-sanitize=all)
target_link_options(compile_kernels PRIVATE -fno-sanitize=all)

# A spilled register, or an array that a kernel indexes at run time, would be slow but right.
set(options --ptxas-options=--warn-on-spills --ptxas-options=--warn-on-local-memory-usage)
if(KEIMA_WERROR)
  list(APPEND options --ptxas-options=--warning-as-error)
endif()
file(GLOB kernel_sources kernels/*.h)
set(folder "${CMAKE_CURRENT_BINARY_DIR}")
set(images "")
foreach(architecture sm_80 sm_90 sm_120 compute_80)
  list(APPEND images "${folder}/${architecture}")
  add_custom_command(OUTPUT "${folder}/${architecture}"
    COMMAND compile_kernels "${PROJECT_SOURCE_DIR}" ${architecture} "${folder}/${architecture}"
            ${options}
    DEPENDS compile_kernels ${kernel_sources}
    COMMENT "Building the GPU kernels for ${architecture}" VERBATIM)
endforeach()

keima_module(cuda KIND cold
  SOURCES cuda_device.cpp layers.cpp module.cpp resources.cpp schedule.cpp self_test.cpp tiling.cpp
  PUBLIC keima_cuda_driver keima_model
  PRIVATE hwy::hwy)
set_source_files_properties(module.cpp PROPERTIES
  COMPILE_DEFINITIONS "KEIMA_KERNELS=\"${folder}\"" OBJECT_DEPENDS "${images}")
