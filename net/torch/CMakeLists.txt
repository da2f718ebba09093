# Linked into the Torch library only, which train/torch defines.
keima_module(torch_net
  SOURCES graph.cpp inference_graph.cpp runtime.cpp torch_backend.cpp torch_device.cpp
  PUBLIC keima_model keima::libtorch)
