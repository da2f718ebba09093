# The part that back ends and the Torch library build on.
keima_module(model
  SOURCES graph/folding.cpp graph/model.cpp graph/model_builder.cpp graph/rescaling.cpp
  COLD graph/fused_graph.cpp graph/liveness.cpp
  PUBLIC keima_base)

keima_module(torch_loader SOURCES backend/pytorch_package.cpp backend/torch_library.cpp
  PUBLIC keima_model)

add_subdirectory(backend/cpu)
add_subdirectory(backend/cuda)
if(KEIMA_TORCH)
  add_subdirectory(backend/torch)
endif()

keima_module(registry KIND cold SOURCES backend/backend_choice.cpp backend/registry.cpp
  PUBLIC keima_model)

# Each of these files registers one back end. A linker would drop them, since nothing refers to
# them, so this library is linked whole.
keima_module(backends KIND cold
  SOURCES backend/native_factory.cpp backend/torch_factory.cpp
  PRIVATE keima_cpu keima_registry keima_torch_loader)
if(KEIMA_CUDA_KERNELS)
  target_sources(keima_backends PRIVATE backend/cuda_factory.cpp)
  target_link_libraries(keima_backends PRIVATE keima_cuda)
endif()

keima_module(net
  SOURCES backend/deferring_device.cpp backend/device_queue.cpp backend/overflow_retry.cpp
          eval/cached_evaluator.cpp eval/komi_adapter.cpp eval/network_evaluator.cpp
          features/codec.cpp features/katago_area.cpp features/katago_encoder.cpp
          features/keima_decoder.cpp features/keima_encoder.cpp features/keima_planes.cpp
          format/katago/layers.cpp format/katago/tokens.cpp graph/architecture.cpp graph/blocks.cpp
          graph/growth.cpp
  COLD eval/engine_options.cpp eval/size_warning.cpp format/file_kind.cpp format/katago/blocks.cpp
       format/katago/reader.cpp format/network_file.cpp format/tensor_file.cpp
       format/metadata.cpp
       contact/check_weights.cpp contact/child.cpp contact/contact_json.cpp contact/examiner.cpp
       contact/first_contact.cpp contact/gpu_backend.cpp contact/queues.cpp contact/reference.cpp
       contact/trial.cpp contact/trial_cache.cpp eval/gpu_engine.cpp
  PUBLIC keima_core keima_cuda_driver keima_model keima_registry keima_torch_loader spdlog::spdlog
  PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,keima_backends> keima_cpu nlohmann_json::nlohmann_json)
