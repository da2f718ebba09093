keima_module(search
  SOURCES atari_go.cpp fight.cpp gumbel_root.cpp parallel_search.cpp puct.cpp puct_root.cpp
          rollouts.cpp search.cpp shapes.cpp tree.cpp
  COLD clock.cpp coupon_play.cpp deliberation.cpp ending.cpp group_status.cpp judgement.cpp
       last_moves.cpp levels.cpp play_options.cpp report.cpp resignation.cpp search_options.cpp
  PUBLIC keima_endgame keima_net)
