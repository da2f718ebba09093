keima_test(torch_backend SOURCES torch_backend_test.cpp torch_device_test.cpp
  LIBRARIES keima_net keima_test_cases)
add_dependencies(torch_backend_tests keima_torch)

# These look inside, so they link the Torch code and do not load it.
keima_test(torch_inside SOURCES launches_test.cpp runtime_test.cpp
  LIBRARIES keima_net keima_test_cases keima_torch_net)
