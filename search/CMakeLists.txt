keima_module(search
  SOURCES driver.cpp early_stop.cpp gumbel_root.cpp leaf_quota.cpp objective.cpp puct.cpp puct_root.cpp
          scheduler.cpp scheduler_pool.cpp search.cpp tree.cpp
  COLD report.cpp search_options.cpp
  PUBLIC keima_net)
