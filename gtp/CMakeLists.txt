keima_module(gtp KIND cold
  SOURCES arguments.cpp game.cpp game_saver.cpp gtp_options.cpp protocol.cpp analysis/outbox.cpp
          analysis/query.cpp analysis/reply.cpp
          analysis/server.cpp commands/analysis.cpp commands/board.cpp commands/clock.cpp
          commands/commands.cpp commands/coupon.cpp commands/play.cpp commands/setting.cpp
  PUBLIC keima_variants)
