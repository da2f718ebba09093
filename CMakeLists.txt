cmake_minimum_required(VERSION 3.25)
# Lizzie complains of an engine whose version has a second number below 15.
project(Keima VERSION 0.15.0 LANGUAGES CXX)

option(KEIMA_TORCH "Build the LibTorch library: training, CUDA and the reference back end" ON)
option(KEIMA_TESTS "Build the tests" ON)
option(KEIMA_WERROR "Treat warnings as errors" OFF)
set(KEIMA_BUNDLE "" CACHE PATH "A folder from scripts/bundle, for every library but LibTorch")
set(KEIMA_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Modules.cmake)
include(cmake/Pages.cmake)

add_subdirectory(base)
add_subdirectory(core)
add_subdirectory(net)
add_subdirectory(search)
add_subdirectory(selfplay)
add_subdirectory(match)
add_subdirectory(train)
add_subdirectory(gtp)
add_subdirectory(app)

if(KEIMA_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
