keima_module(serve KIND cold
  SOURCES engine_routes.cpp engines.cpp file_routes.cpp http_server.cpp json_routes.cpp line.cpp
          line_clock.cpp page_routes.cpp record_json.cpp record_routes.cpp run_routes.cpp
  PUBLIC keima_frontend keima_review
  PRIVATE keima::httplib)
set_source_files_properties(http_server.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

set(report "${PROJECT_SOURCE_DIR}/train/report")
keima_page(page_routes.cpp KEIMA_BOARD_PAGE
  HTML page/page.html STYLE page/page.css SCRIPTS
    "${report}/dom.js" "${report}/format.js" "${report}/board.js" page/types.js page/api.js
    page/page.js page/record.js page/goban.js page/overlays.js page/players.js page/clock.js
    page/new_game.js page/coupons.js page/values.js
    page/play.js page/graph.js page/tree.js page/analysis.js page/files.js page/review.js
    page/watch.js page/main.js)
