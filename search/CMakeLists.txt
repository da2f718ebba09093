keima_module(search
  SOURCES ending.cpp gumbel_root.cpp parallel_search.cpp play_options.cpp puct.cpp puct_root.cpp
          search.cpp search_options.cpp tree.cpp
  PUBLIC keima_net)
