#pragma once

#include <memory>
#include <string>

#include "net/backend/device.h"

namespace keima {

// It takes the names that open_device does.
std::unique_ptr<Device> make_torch_device(const std::string& name);

}  // namespace keima
