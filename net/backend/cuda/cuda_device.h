#pragma once

#include <memory>

#include "net/backend/device.h"

namespace keima {

// Runs Keima's own kernels on "cuda:N", through NVIDIA's driver alone. Throws an Error if the card
// cannot run them, or fails their self-test.
std::unique_ptr<Device> make_cuda_device(int number);

}  // namespace keima
