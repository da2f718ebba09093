keima_module(search
  SOURCES atari_go.cpp gumbel_root.cpp parallel_search.cpp puct.cpp puct_root.cpp rollouts.cpp
          search.cpp tree.cpp
  COLD clock.cpp coupon_play.cpp deliberation.cpp ending.cpp judgement.cpp last_moves.cpp levels.cpp
       play_options.cpp report.cpp resignation.cpp search_options.cpp
  PUBLIC keima_net)
