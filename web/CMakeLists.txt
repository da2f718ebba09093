keima_module(web KIND cold
  SOURCES http_server.cpp json_routes.cpp line.cpp line_clock.cpp player_pool.cpp record_json.cpp
          routes/engine.cpp routes/file.cpp routes/page.cpp routes/record.cpp routes/run.cpp
  PUBLIC keima_api
  PRIVATE keima::httplib)
keima_optimise_least(keima_web)
set_source_files_properties(http_server.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

keima_page(routes/page.cpp KEIMA_BOARD_PAGE
  HTML page/page.html STYLE page/page.css SCRIPTS
    shared/dom.js shared/format.js shared/board.js page/types.js page/api.js
    page/page.js page/record.js page/goban.js page/overlays.js page/players.js page/clock.js
    page/new_game.js page/coupons.js page/values.js
    page/play.js page/graph.js page/tree.js page/analysis.js page/files.js page/review.js
    page/watch.js page/main.js)
