# A program that finds this in place of NVIDIA's driver runs the kernels' source on the host.
add_library(emulated_driver SHARED
  emulator/driver.cpp emulator/entry_points.cpp emulator/fibre.cpp emulator/grid.cpp
  emulator/memory.cpp emulator/primitives.cpp)
target_include_directories(emulated_driver PRIVATE "${PROJECT_SOURCE_DIR}" emulator)
target_include_directories(emulated_driver SYSTEM PRIVATE "${KEIMA_CUDA_HEADER}")
# A fortified longjmp refuses to change stacks.
target_compile_options(emulated_driver PRIVATE -U_FORTIFY_SOURCE)
set_target_properties(emulated_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/emulator" UNITY_BUILD ${KEIMA_UNITY})

keima_test(cuda_backend SOURCES cuda_device_test.cpp kernels_test.cpp schedule_test.cpp
  LIBRARIES keima_cuda keima_test_cases)
target_compile_definitions(cuda_backend_tests PRIVATE KEIMA_EMULATOR="$<TARGET_FILE:emulated_driver>")
add_dependencies(cuda_backend_tests emulated_driver)
