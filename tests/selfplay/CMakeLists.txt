keima_test(selfplay SOURCES shard_test.cpp worker_test.cpp LIBRARIES keima_selfplay)
