# Defines keima::nvrtc, which compiles Keima's own GPU kernels during the build, and KEIMA_CUDA_HEADER,
# the folder of the driver's header. Both come with conda's packages, PyPI's PyTorch or a toolkit.
set(wheels "")
foreach(prefix IN LISTS CMAKE_PREFIX_PATH)
  file(GLOB found "${prefix}/../nvidia/cu[0-9]*" "${prefix}/../nvidia/cuda_*")
  list(APPEND wheels ${found})
endforeach()
set(places HINTS ${wheels} ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda)
set(target targets/${CMAKE_SYSTEM_PROCESSOR}-linux)
find_path(KEIMA_NVRTC_INCLUDE nvrtc.h ${places} PATH_SUFFIXES include ${target}/include)
find_path(KEIMA_CUDA_HEADER cuda.h ${places} PATH_SUFFIXES include ${target}/include)
# It must be the library of that header. A wheel has no file without the version.
find_library(KEIMA_NVRTC_LIBRARY NAMES libnvrtc.so.13 libnvrtc.so.12
             PATHS "${KEIMA_NVRTC_INCLUDE}/.." PATH_SUFFIXES lib lib64 NO_DEFAULT_PATH)

set(version 0)
if(KEIMA_NVRTC_LIBRARY AND KEIMA_CUDA_HEADER)
  file(STRINGS "${KEIMA_CUDA_HEADER}/cuda.h" version REGEX "^#define CUDA_VERSION ")
  string(REGEX MATCH "[0-9]+" version "${version}")
endif()
# sm_120 came with CUDA 12.8.
if(version LESS 12080)
  message(STATUS "Found no NVRTC of CUDA 12.8 or later, so this build has no back end 'cuda'")
  set(KEIMA_CUDA_KERNELS OFF)
  return()
endif()
add_library(keima::nvrtc INTERFACE IMPORTED)
target_include_directories(keima::nvrtc INTERFACE "${KEIMA_NVRTC_INCLUDE}")
# NVRTC opens a library that lies beside it, which only the old kind of run path lets it find.
target_link_libraries(keima::nvrtc INTERFACE "${KEIMA_NVRTC_LIBRARY}" -Wl,--disable-new-dtags)
