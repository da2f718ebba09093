# All of Keima's Torch code, which the program loads when a command first needs it.
add_library(keima_torch MODULE
  objective.cpp parameters.cpp service.cpp staging.cpp streams.cpp torch_learner.cpp updater.cpp)
target_link_libraries(keima_torch PRIVATE keima_learning keima_torch_net)
keima_compile_as(keima_torch torch)

if(KEIMA_CUDA_KERNELS)
  keima_module(torch_kernels KIND torch SOURCES kernel_graph.cpp kernel_layers.cpp
    PUBLIC keima_torch_net
    PRIVATE keima_cuda)
  target_link_libraries(keima_torch PRIVATE keima_torch_kernels)
  target_compile_definitions(keima_torch PRIVATE KEIMA_CUDA_KERNELS)
endif()

set(exports "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
target_link_options(keima_torch PRIVATE "LINKER:--version-script=${exports}")
set_target_properties(keima_torch PROPERTIES LINK_DEPENDS "${exports}")
