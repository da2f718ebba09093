# The part that back ends and the Torch library build on.
keima_module(model
  SOURCES architecture.cpp folding.cpp growth.cpp model.cpp model_builder.cpp
  PUBLIC keima_base)

keima_module(torch_loader SOURCES pytorch_package.cpp torch_library.cpp PUBLIC keima_model)

add_subdirectory(cpu)
if(KEIMA_TORCH)
  add_subdirectory(torch)
endif()

keima_module(net
  SOURCES cached_evaluator.cpp codec.cpp coupon_bridge.cpp deferring_device.cpp device_queue.cpp
          keima_decoder.cpp keima_encoder.cpp komi_bridge.cpp network_evaluator.cpp
          tactical_planes.cpp katago/area.cpp katago/encoder.cpp katago/layers.cpp katago/tokens.cpp
  COLD engine_options.cpp file_kind.cpp network_file.cpp size_warning.cpp tensor_file.cpp
       training_origin.cpp katago/blocks.cpp katago/reader.cpp
  PUBLIC keima_core keima_model keima_torch_loader spdlog::spdlog
  PRIVATE keima_cpu nlohmann_json::nlohmann_json)
