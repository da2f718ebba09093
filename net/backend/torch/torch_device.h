#pragma once

#include <c10/core/Device.h>

#include "net/backend/device.h"

namespace keima {

std::unique_ptr<Device> make_torch_device(c10::Device device);

}  // namespace keima
