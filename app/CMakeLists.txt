add_executable(keima
  main.cpp parser.cpp flags.cpp
  output/console.cpp output/results.cpp output/table.cpp
  compare/comparison.cpp compare/comparison_folder.cpp compare/comparison_page.cpp compare/trial.cpp
  compare/trial_matches.cpp compare/trial_training.cpp
  files/problem_file.cpp files/review_copy.cpp files/sgf_files.cpp
  bench/benchmark.cpp bench/contact_table.cpp bench/estimate.cpp bench/peak.cpp
  bench/signature.cpp bench/tuning.cpp
  commands/analysis.cpp commands/bench.cpp commands/compare.cpp commands/devices.cpp
  commands/duplicate.cpp commands/endgame.cpp commands/games.cpp commands/gtp.cpp commands/labelling.cpp
  commands/match.cpp commands/net.cpp
  commands/net_eval.cpp commands/net_public.cpp commands/options.cpp commands/rate.cpp
  commands/review.cpp commands/run_settings.cpp commands/selfplay.cpp commands/serve.cpp
  commands/sgf.cpp commands/solve.cpp commands/train.cpp)
target_link_libraries(keima PRIVATE keima_web cxxopts::cxxopts)
keima_compile_as(keima cold)
keima_optimise_least(keima)
if(KEIMA_TORCH)
  add_dependencies(keima keima_torch)
endif()
