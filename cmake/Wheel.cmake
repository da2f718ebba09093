# When pip builds a wheel, fetches the libraries, so that the machine needs only a compiler.
if(SKBUILD_STATE STREQUAL "editable")
  message(FATAL_ERROR "Keima has no editable install: scripts/python runs the checkout's package")
endif()
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)

# wheel_inputs(ARGUMENTS…) runs that script, and sets `gathered` to what it prints.
function(wheel_inputs)
  execute_process(COMMAND "${Python_EXECUTABLE}" -B -m lib.wheel_inputs ${ARGV}
                  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}/scripts" OUTPUT_VARIABLE output
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  set(gathered "${output}" PARENT_SCOPE)
endfunction()

set(KEIMA_BUNDLE "${PROJECT_BINARY_DIR}/bundle")
wheel_inputs(bundle "${KEIMA_BUNDLE}")
wheel_inputs(licences "${PROJECT_BINARY_DIR}/licenses" pybind11)

if(KEIMA_TORCH)
  wheel_inputs(torch "${PROJECT_BINARY_DIR}/pytorch")
  # As hints, they would come after a LibTorch in the environment's CMAKE_PREFIX_PATH.
  set(KEIMA_TORCH_INCLUDE "${gathered}/include")
  set(KEIMA_TORCH_LIBRARY "${gathered}/lib/libtorch.so")
  set(KEIMA_TORCH_CPU_LIBRARY "${gathered}/lib/libtorch_cpu.so")
  set(KEIMA_C10_LIBRARY "${gathered}/lib/libc10.so")

  file(GLOB licence "${gathered}/../torch-*.dist-info/licenses/LICENSE")
  file(COPY ${licence} DESTINATION "${PROJECT_BINARY_DIR}/licenses/torch")

  # This file tells the program that its LibTorch is that of a PyTorch package, and of which version.
  file(READ "${gathered}/version.py" text)
  string(REGEX MATCH "__version__ = '([0-9]+\\.[0-9]+)" found "${text}")
  file(WRITE "${PROJECT_BINARY_DIR}/pytorch-version" "${CMAKE_MATCH_1}\n")
endif()
