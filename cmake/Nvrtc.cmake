# Defines keima::nvrtc, which compiles Keima's own GPU kernels during the build. It comes with
# conda's packages, with PyPI's PyTorch or NVRTC, or with a CUDA toolkit.
set(wheels "")
foreach(prefix IN LISTS CMAKE_PREFIX_PATH)
  # The prefix is either site-packages, or PyTorch's folder in it.
  foreach(folder "${prefix}/nvidia" "${prefix}/../nvidia")
    file(GLOB found "${folder}/cu[0-9]*" "${folder}/cuda_*")
    list(APPEND wheels ${found})
  endforeach()
endforeach()
set(places HINTS ${wheels} ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda
           PATH_SUFFIXES include targets/${CMAKE_SYSTEM_PROCESSOR}-linux/include)
find_path(KEIMA_NVRTC_INCLUDE nvrtc.h ${places})
find_path(KEIMA_CUDA_HEADER cuda.h ${places})  # Only the tests' emulator needs this.

# Of its files, only this one has the whole version in its name. sm_120 came with 12.8.
file(GLOB builtins "${KEIMA_NVRTC_INCLUDE}/../lib*/libnvrtc-builtins.so.*.*")
if(NOT builtins MATCHES "([^;]*)/libnvrtc-builtins\\.so\\.(([0-9]+)\\.[0-9]+)"
   OR CMAKE_MATCH_2 VERSION_LESS 12.8)
  message(STATUS "Found no NVRTC of CUDA 12.8 or later, so this build has no back end 'cuda'")
  set(KEIMA_CUDA_KERNELS OFF)
  return()
endif()
file(REAL_PATH "${CMAKE_MATCH_1}" folder)
add_library(keima::nvrtc INTERFACE IMPORTED)
target_include_directories(keima::nvrtc INTERFACE "${KEIMA_NVRTC_INCLUDE}")
# NVRTC opens the built-ins beside it, which only the old kind of run path lets it find.
target_link_libraries(keima::nvrtc INTERFACE "${folder}/libnvrtc.so.${CMAKE_MATCH_3}"
                      -Wl,--disable-new-dtags)
