# All of Keima's Torch code, which the program loads when a command first needs it.
add_library(keima_torch MODULE
  objective.cpp parameters.cpp service.cpp staging.cpp streams.cpp torch_learner.cpp updater.cpp)
target_link_libraries(keima_torch PRIVATE keima_learning keima_torch_net)
keima_compile_as(keima_torch torch)

set(exports "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
target_link_options(keima_torch PRIVATE "LINKER:--version-script=${exports}")
set_target_properties(keima_torch PROPERTIES LINK_DEPENDS "${exports}")
