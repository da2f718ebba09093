# The part that back ends and the Torch library build on.
keima_module(model
  SOURCES graph/folding.cpp graph/model.cpp graph/model_builder.cpp
  COLD graph/fused_graph.cpp graph/liveness.cpp
  PUBLIC keima_base)

keima_module(torch_loader SOURCES backend/pytorch_package.cpp backend/torch_library.cpp
  PUBLIC keima_model)

add_subdirectory(backend/cpu)
if(KEIMA_TORCH)
  add_subdirectory(backend/torch)
endif()

keima_module(net
  SOURCES backend/deferring_device.cpp backend/device_queue.cpp eval/cached_evaluator.cpp
          eval/komi_adapter.cpp eval/network_evaluator.cpp
          features/codec.cpp features/katago_area.cpp features/katago_encoder.cpp
          features/keima_decoder.cpp features/keima_encoder.cpp features/tactical_planes.cpp
          format/katago/layers.cpp format/katago/tokens.cpp graph/architecture.cpp graph/growth.cpp
  COLD eval/engine_options.cpp eval/size_warning.cpp format/file_kind.cpp format/katago/blocks.cpp
       format/katago/reader.cpp format/network_file.cpp format/tensor_file.cpp
       format/metadata.cpp
  PUBLIC keima_core keima_model keima_torch_loader spdlog::spdlog
  PRIVATE keima_cpu nlohmann_json::nlohmann_json)
