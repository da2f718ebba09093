#include <string_view>

#include "base/build_info.h"
#include "net/backend/torch/torch_backend.h"
#include "train/learner/torch/torch_learner.h"

// The library's only export. Gives null to a program from another build, or for an unknown name.
extern "C" [[gnu::visibility("default")]] const void* keima_torch_service(const char* build_id,
                                                                          const char* name) {
  if (std::string_view(build_id) != keima::build_id()) return nullptr;
  const std::string_view service = name;
  if (service == keima::TorchInference::kServiceName) return &keima::inference_service();
  if (service == keima::TorchTraining::kServiceName) return &keima::training_service();
  return nullptr;
}
