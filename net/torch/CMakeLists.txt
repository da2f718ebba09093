# Linked into the Torch library only, which train/torch defines.
keima_module(torch_net
  SOURCES graph.cpp runtime.cpp torch_backend.cpp
  PUBLIC keima_model keima::libtorch)
