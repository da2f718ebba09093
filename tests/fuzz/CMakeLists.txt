keima_test(fuzz SOURCES file_mutation_test.cpp file_targets.cpp
  LIBRARIES keima_selfplay zstd::libzstd_shared)

# It links only under Clang, with -fsanitize=fuzzer-no-link in the flags: see docs/building.md.
add_executable(fuzzer EXCLUDE_FROM_ALL file_targets.cpp fuzzer.cpp)
target_link_libraries(fuzzer PRIVATE keima_gtp keima_selfplay zstd::libzstd_shared GTest::gtest)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
