add_subdirectory(reference)
add_subdirectory(cpu)
# The sanitizers cannot follow the emulator's fibres. It checks every access itself.
if(KEIMA_CUDA_KERNELS AND KEIMA_CUDA_HEADER AND NOT KEIMA_SANITIZE)
  add_subdirectory(cuda)
endif()
if(KEIMA_TORCH)
  add_subdirectory(torch)
endif()

keima_test(backend SOURCES backend_choice_test.cpp fused_graph_test.cpp
  LIBRARIES keima_net keima_test_cases)

keima_test(contact SOURCES contact/faulty_backends.cpp contact/first_contact_test.cpp
  LIBRARIES keima_net keima_cpu nlohmann_json::nlohmann_json)

keima_test(net
  SOURCES encoder_test.cpp evaluator_test.cpp growth_test.cpp katago_encoder_test.cpp
          network_file_test.cpp
  LIBRARIES keima_net keima_test_reference)
