# What both learners build on.
keima_module(learning KIND cold SOURCES learner_state.cpp learning_rule.cpp PUBLIC keima_model)

add_subdirectory(cpu)

keima_module(train
  SOURCES replay_window.cpp stored_games.cpp training_row.cpp
  COLD checkpoint.cpp feed.cpp fixed_games.cpp gate.cpp generations.cpp latest_network.cpp
       learner_choice.cpp lineage.cpp live_rating.cpp load_meter.cpp metrics.cpp pace.cpp
       parent_window.cpp rating_budget.cpp rating_games.cpp rating_plan.cpp report.cpp rollback.cpp
       run_folder.cpp run_start.cpp train_options.cpp training_loop.cpp trend.cpp upkeep.cpp
  PUBLIC keima_match
  PRIVATE keima_cpu_learner nlohmann_json::nlohmann_json)

keima_page(report.cpp KEIMA_REPORT_PAGE
  HTML report/page.html STYLE report/report.css SCRIPTS
    report/data.js report/dom.js report/format.js report/axis.js report/plot.js report/standalone.js
    report/chart.js report/board.js report/openings.js report/viewer.js report/strength.js
    report/metrics.js report/report.js)

if(KEIMA_TORCH)
  add_subdirectory(torch)
endif()
