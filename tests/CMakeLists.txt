include(GoogleTest)

# keima_test(NAME SOURCES … LIBRARIES …) makes NAME_tests. Suites named Slow* are labelled slow.
function(keima_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name}_tests ${arg_SOURCES})
  target_link_libraries(${name}_tests PRIVATE ${arg_LIBRARIES} GTest::gtest_main)
  target_compile_definitions(${name}_tests PRIVATE KEIMA_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  keima_compile_as(${name}_tests test)
  gtest_discover_tests(${name}_tests TEST_FILTER "-Slow*" DISCOVERY_MODE PRE_TEST)
  gtest_discover_tests(${name}_tests TEST_FILTER "Slow*" DISCOVERY_MODE PRE_TEST
                       PROPERTIES LABELS slow)
endfunction()

add_subdirectory(base)
add_subdirectory(core)
add_subdirectory(records)
add_subdirectory(endgame)
add_subdirectory(net)
add_subdirectory(search)
add_subdirectory(engine)
add_subdirectory(selfplay)
add_subdirectory(match)
add_subdirectory(train)
add_subdirectory(gtp)
add_subdirectory(pinned)
add_subdirectory(fuzz)

add_executable(feeding_benchmark benchmarks/feeding.cpp)
target_link_libraries(feeding_benchmark PRIVATE keima_train)
keima_compile_as(feeding_benchmark engine)

# Only scripts/neon-test links this. It is a target so that the lint knows its flags.
add_library(arm_stand_ins OBJECT EXCLUDE_FROM_ALL support/arm_stand_ins.cpp)
target_link_libraries(arm_stand_ins PRIVATE keima_model hwy::hwy)

add_executable(compose_endgames benchmarks/compose_endgames.cpp)
target_link_libraries(compose_endgames PRIVATE keima_endgame keima_records)
keima_compile_as(compose_endgames cold)
