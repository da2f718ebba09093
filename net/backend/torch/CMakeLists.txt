# Linked into the Torch library, which train/learner/torch defines, and into its own tests.
keima_module(torch_net KIND torch
  SOURCES capture_lock.cpp cudnn_stand_in.cpp fused_operations.cpp graph.cpp inference_graph.cpp
          operations.cpp replays.cpp runtime.cpp torch_backend.cpp torch_device.cpp weights.cpp
          work_timer.cpp
  PUBLIC keima_model keima::libtorch
  PRIVATE $<TARGET_NAME_IF_EXISTS:keima::cuda_graphs>)
