# Linked into the Torch library only, which train/learner/torch defines.
keima_module(torch_net KIND torch
  SOURCES capture_lock.cpp graph.cpp operations.cpp replays.cpp runtime.cpp torch_backend.cpp
          torch_device.cpp
  PUBLIC keima_model keima::libtorch
  PRIVATE $<TARGET_NAME_IF_EXISTS:keima::cuda_graphs>)
