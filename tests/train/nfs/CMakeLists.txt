# A program of its own, since it replaces some of the C library's functions.
keima_test(nfs SOURCES nfs_test.cpp simulated_nfs.cpp LIBRARIES keima_train)
