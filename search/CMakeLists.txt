keima_module(search
  SOURCES gumbel_root.cpp objective.cpp parallel_search.cpp puct.cpp puct_root.cpp scheduler.cpp
          scheduler_pool.cpp search.cpp tree.cpp
  COLD early_stop.cpp report.cpp search_options.cpp
  PUBLIC keima_net)
