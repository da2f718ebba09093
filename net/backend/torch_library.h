#pragma once

#include <memory>
#include <string>

#include "net/backend/backend.h"
#include "net/backend/device.h"
#include "net/graph/model.h"

namespace keima {

struct TorchAbilities {
  std::string version;
  bool cuda = false;  // Whether it is compiled in, as for graphs.
  bool cuda_graphs = false;
  int gpus = 0;
  std::string gpu_problem = {};  // Why there are none, such as a driver that is too old.
};

// What the Torch library offers for inference. Its calls throw Error, never Torch's exceptions.
class TorchInference {
 public:
  static constexpr const char* kServiceName = "inference";

  virtual ~TorchInference() = default;

  virtual TorchAbilities abilities() const = 0;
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
