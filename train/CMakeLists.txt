# What both learners build on.
keima_module(learning SOURCES data/heads.cpp
  COLD learner/learner_state.cpp learner/learning_rule.cpp
  PUBLIC keima_model
  PRIVATE keima_core)

add_subdirectory(learner/cpu)

keima_module(train
  SOURCES data/label_targets.cpp data/replay_window.cpp data/stored_games.cpp data/training_row.cpp
  COLD foreign_files.cpp progress.cpp publisher.cpp trainer.cpp training_loop.cpp
       learner/learner_choice.cpp learner/trial_step.cpp
       rating/budget.cpp rating/games.cpp rating/gate.cpp rating/generations.cpp
       rating/live_rating.cpp rating/plan.cpp rating/trend.cpp report/report.cpp
       run/checkpoint.cpp run/data_source.cpp run/fixed_games.cpp run/latest_network.cpp
       run/lineage.cpp run/metrics.cpp run/parent_window.cpp run/repair.cpp run/rollback.cpp
       run/run_folder.cpp run/run_start.cpp run/schedule.cpp run/stages.cpp run/teacher_source.cpp
       run/train_options.cpp run/worker_source.cpp
  PUBLIC keima_learning keima_match
  PRIVATE keima_cpu_learner nlohmann_json::nlohmann_json)

set(shared "${PROJECT_SOURCE_DIR}/web/shared")
keima_page(report/report.cpp KEIMA_REPORT_PAGE
  HTML report/page/page.html STYLE report/page/report.css SCRIPTS
    report/page/data.js "${shared}/dom.js" "${shared}/format.js" report/page/axis.js
    report/page/plot.js report/page/standalone.js report/page/chart.js "${shared}/board.js"
    report/page/openings.js report/page/viewer.js report/page/strength.js report/page/metrics.js
    report/page/report.js)

if(KEIMA_TORCH)
  add_subdirectory(learner/torch)
endif()
