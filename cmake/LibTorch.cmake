# Defines keima::libtorch by path, since Torch's own CMake package aborts without a CUDA toolkit.
find_path(KEIMA_TORCH_INCLUDE ATen/ATen.h REQUIRED)
find_library(KEIMA_TORCH_LIBRARY torch REQUIRED)
find_library(KEIMA_TORCH_CPU_LIBRARY torch_cpu REQUIRED)
find_library(KEIMA_C10_LIBRARY c10 REQUIRED)

add_library(keima::libtorch INTERFACE IMPORTED)
target_include_directories(keima::libtorch INTERFACE
  "${KEIMA_TORCH_INCLUDE}" "${KEIMA_TORCH_INCLUDE}/torch/csrc/api/include")
# No symbol of libtorch.so is used, yet it is what brings in CUDA.
target_link_libraries(keima::libtorch INTERFACE
  -Wl,--push-state,--no-as-needed "${KEIMA_TORCH_LIBRARY}" -Wl,--pop-state
  "${KEIMA_TORCH_CPU_LIBRARY}" "${KEIMA_C10_LIBRARY}")

# CUDA graphs alone need Torch's CUDA libraries by name, and CUDA's headers. PyPI's Torch brings
# those but for crt/, which comes with a toolkit.
get_filename_component(torch_libraries "${KEIMA_TORCH_LIBRARY}" DIRECTORY)
if(EXISTS "${torch_libraries}/libc10_cuda.so")
  file(GLOB wheels "${torch_libraries}/../../nvidia/cu[0-9]*" "${torch_libraries}/../../nvidia/cuda_*")
  set(places HINTS ${wheels} "${torch_libraries}/.." ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda
             PATH_SUFFIXES include targets/${CMAKE_SYSTEM_PROCESSOR}-linux/include)
  find_path(KEIMA_CUDA_INCLUDE cuda_runtime_api.h ${places})
  find_path(KEIMA_CUDA_CRT_INCLUDE crt/host_config.h ${places})
  if(KEIMA_CUDA_INCLUDE AND KEIMA_CUDA_CRT_INCLUDE)
    add_library(keima::cuda_graphs INTERFACE IMPORTED)
    target_compile_definitions(keima::cuda_graphs INTERFACE KEIMA_CUDA_GRAPHS)
    target_include_directories(keima::cuda_graphs INTERFACE
      "${KEIMA_CUDA_INCLUDE}" "${KEIMA_CUDA_CRT_INCLUDE}")
    if(SKBUILD)
      # A wheel must also load with a PyTorch that has no CUDA. So it names no CUDA library, which
      # libtorch.so brings if it has them, and looks a function up only when it is first called.
      target_compile_options(keima::libtorch INTERFACE -fplt)
      target_link_libraries(keima::cuda_graphs INTERFACE -Wl,-z,lazy)
    else()
      target_link_libraries(keima::cuda_graphs INTERFACE
        "${torch_libraries}/libtorch_cuda.so" "${torch_libraries}/libc10_cuda.so")
    endif()
  endif()
endif()
