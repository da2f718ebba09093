#pragma once

#include <memory>
#include <string>

#include "net/backend.h"
#include "net/device.h"
#include "net/model.h"

namespace keima {

// What the Torch library offers for inference. Its calls throw Error, never Torch's exceptions.
class TorchInference {
 public:
  static constexpr const char* kServiceName = "inference";

  virtual ~TorchInference() = default;

  virtual bool cuda_compiled_in() const = 0;
  virtual int cuda_device_count() const = 0;
  // For the CPU, where each batch runs on the calling thread alone.
  virtual std::unique_ptr<Backend> make_backend(const Model& model, Precision precision) const = 0;
  // "cuda:N", or "cpu" to run the same code with no GPU.
  virtual std::unique_ptr<Device> make_device(const std::string& name) const = 0;
};

// Loads the Torch library on first use, for good, and asks it for a service. Throws an Error that
// names the cause if the library is absent or from another build.
const void* torch_service(const char* name);

inline const TorchInference& torch_inference() {
  return *static_cast<const TorchInference*>(torch_service(TorchInference::kServiceName));
}

}  // namespace keima
