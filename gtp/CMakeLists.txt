keima_module(gtp KIND cold
  SOURCES analysis_commands.cpp analysis_outbox.cpp analysis_pool.cpp analysis_query.cpp
          analysis_queue.cpp analysis_reply.cpp analysis_server.cpp arguments.cpp board_commands.cpp
          clock_commands.cpp commands.cpp coupon_commands.cpp engine.cpp finished_game.cpp game.cpp
          game_saver.cpp gtp_options.cpp play_commands.cpp protocol.cpp setting_commands.cpp
  PUBLIC keima_search nlohmann_json::nlohmann_json)
