if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The linker lists its inputs unquoted, so a path with a space would be relinked every time.
set(CMAKE_LINK_DEPENDS_USE_LINKER OFF)

# The modules are linked into the Torch library too, which must share no symbols with the program.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

# Programs look for the Torch library beside themselves.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

find_program(KEIMA_CCACHE ccache)
if(KEIMA_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # Without these, ccache passes over all that uses a precompiled header.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_SLOPPINESS=pch_defines,time_macros "${KEIMA_CCACHE}")
endif()

add_compile_options(-Wall -Wextra -Wshadow -Wno-sign-compare -fno-math-errno)
# Since GCC 13, <chrono> brings in std::format, whose templates take half a second to instantiate in
# every file, even with a precompiled header. Keima formats with fmt, so this include guard keeps
# that part out. It is a detail of libstdc++, so only the pinned compiler's version gets it.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION MATCHES "^15\\.")
  add_compile_definitions(_GLIBCXX_CHRONO_IO_H)
endif()
if(KEIMA_WERROR)
  add_compile_options(-Werror)
endif()
if(KEIMA_SANITIZE)
  add_compile_options(-fsanitize=${KEIMA_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${KEIMA_SANITIZE})
  # Their reports need only lines, and tracking variables is slow to compile.
  set(CMAKE_CXX_FLAGS_DEBUG -g1)
endif()
