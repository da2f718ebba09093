# Parsing these is a third of a file's build time. A lint of given paths reads each file without
# them, so it catches a missing #include.
set(common_headers
  <algorithm> <array> <atomic> <chrono> <cmath> <deque> <filesystem> <functional> <future> <map>
  <memory> <mutex> <optional> <ranges> <set> <span> <string> <thread> <vector> <fmt/format.h>
  <spdlog/spdlog.h>)

# keima_code_kind(NAME [LIGHT] [HEADERS …] LIBRARIES …) declares a kind of code, with its precompiled
# headers. Optimising LIGHT code fully would cost more build time than it saves in running.
function(keima_code_kind kind)
  cmake_parse_arguments(PARSE_ARGV 1 arg "LIGHT" "" "HEADERS;LIBRARIES")
  add_library(keima_${kind}_flags INTERFACE)
  target_link_libraries(keima_${kind}_flags INTERFACE ${arg_LIBRARIES})
  # A program's files would else be compiled as -fPIE, which the header is not.
  target_compile_options(keima_${kind}_flags INTERFACE -fPIC -Wno-error=invalid-pch)
  if(arg_LIGHT)
    target_compile_options(keima_${kind}_flags INTERFACE $<$<CONFIG:Release>:-O1>)
    if(KEIMA_SANITIZE)
      # This leaves less code to instrument than -O0 does, so it both compiles and runs faster.
      target_compile_options(keima_${kind}_flags INTERFACE -Og)
    endif()
  endif()

  if(NOT arg_HEADERS)
    return()
  endif()
  set(source "${PROJECT_BINARY_DIR}/generated/${kind}_headers.cpp")
  file(CONFIGURE OUTPUT "${source}" CONTENT "")
  add_library(keima_${kind}_headers OBJECT EXCLUDE_FROM_ALL "${source}")
  target_link_libraries(keima_${kind}_headers PRIVATE keima_${kind}_flags)
  target_precompile_headers(keima_${kind}_headers PRIVATE ${arg_HEADERS})
endfunction()

function(keima_compile_as target kind)
  target_link_libraries(${target} PRIVATE keima_${kind}_flags)
  if(TARGET keima_${kind}_headers)
    target_precompile_headers(${target} REUSE_FROM keima_${kind}_headers)
  endif()
  # Files that are compiled together instantiate their templates once.
  if(KEIMA_UNITY)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 32)
  endif()
endfunction()

# For code that only passes requests on. It compiles a fifth faster at this level.
function(keima_optimise_least target)
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES keima_least_flags)
endfunction()
add_library(keima_least_flags INTERFACE)
# At this level, GCC gives false warnings about <regex>.
target_compile_options(keima_least_flags INTERFACE $<$<CONFIG:Release>:-Og>
                       $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)

keima_code_kind(engine HEADERS ${common_headers} LIBRARIES spdlog::spdlog fmt::fmt)
keima_code_kind(cold LIGHT HEADERS ${common_headers} <nlohmann/json.hpp>
                LIBRARIES spdlog::spdlog fmt::fmt nlohmann_json::nlohmann_json)
if(KEIMA_TORCH)
  keima_code_kind(torch LIGHT HEADERS <ATen/core/Tensor.h> <fmt/format.h>
                  LIBRARIES fmt::fmt keima::libtorch)
endif()
if(KEIMA_TESTS)
  keima_code_kind(test LIGHT HEADERS ${common_headers} <gtest/gtest.h>
                  LIBRARIES spdlog::spdlog fmt::fmt GTest::gtest)
  # The tests compile 30% faster at this level. The code that they test keeps its own.
  target_compile_options(keima_test_flags INTERFACE $<$<CONFIG:Release>:-Og>)
endif()

# keima_module(NAME [KIND …] SOURCES … [COLD …] [PUBLIC …] [PRIVATE …]) makes the static library
# keima_NAME. COLD sources run too seldom for their speed to matter.
function(keima_module name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "KIND" "SOURCES;COLD;PUBLIC;PRIVATE")
  add_library(keima_${name} STATIC ${arg_SOURCES})
  target_include_directories(keima_${name} PUBLIC "${PROJECT_SOURCE_DIR}")
  target_link_libraries(keima_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  if(NOT arg_KIND)
    set(arg_KIND engine)
  endif()
  keima_compile_as(keima_${name} ${arg_KIND})
  if(arg_COLD)
    add_library(keima_${name}_cold OBJECT ${arg_COLD})
    target_include_directories(keima_${name}_cold PRIVATE "${PROJECT_SOURCE_DIR}")
    target_link_libraries(keima_${name}_cold PRIVATE ${arg_PUBLIC} ${arg_PRIVATE})
    keima_compile_as(keima_${name}_cold cold)
    target_sources(keima_${name} PRIVATE $<TARGET_OBJECTS:keima_${name}_cold>)
  endif()
endfunction()
