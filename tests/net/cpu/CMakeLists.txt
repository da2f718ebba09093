keima_module(test_cases KIND test SOURCES cases.cpp PUBLIC keima_test_reference)

keima_test(cpu
  SOURCES cpu_backend_test.cpp plan_test.cpp
  LIBRARIES keima_cpu keima_test_cases hwy::hwy)

if(KEIMA_TORCH)
  target_compile_definitions(cpu_tests PRIVATE KEIMA_TORCH)
  target_link_libraries(cpu_tests PRIVATE keima_torch_loader)
  add_dependencies(cpu_tests keima_torch)
endif()
