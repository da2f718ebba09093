keima_module(search
  SOURCES gumbel_root.cpp parallel_search.cpp puct.cpp puct_root.cpp search.cpp search_options.cpp
          tree.cpp
  PUBLIC keima_net)
