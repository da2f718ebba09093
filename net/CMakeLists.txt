# The part that back ends and the Torch library build on.
keima_module(model
  SOURCES architecture.cpp folding.cpp model.cpp model_builder.cpp
  PUBLIC keima_base)

keima_module(torch_loader SOURCES torch_library.cpp PUBLIC keima_model)

add_subdirectory(cpu)
if(KEIMA_TORCH)
  add_subdirectory(torch)
endif()
