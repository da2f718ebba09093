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
