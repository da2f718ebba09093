#include "base/error.h"
#include "net/backend/cuda/cards.h"
#include "net/backend/cuda/cuda_device.h"
#include "net/backend/cuda/layers.h"
#include "net/backend/registry.h"

namespace keima {
namespace {

// A card that is too old says so when it is opened, since the others may be newer.
BackendStatus probe_cuda() {
  BackendStatus status;
  try {
    status.gpus = static_cast<int>(gpu_cards().size());
  } catch (const Error& error) {
    status.gpu_problem = error.what();
  }
  return status;
}

const BackendRegistration kCudaBackend({.name = "cuda",
                                        .priority = 50,
                                        .gpu_precisions = {Precision::fp16},
                                        .probe = probe_cuda,
                                        .why_not = cuda::why_kernels_cannot_run,
                                        .open_gpu = make_cuda_device});

}  // namespace
}  // namespace keima
