#pragma once

#include <memory>
#include <string>
#include <vector>

#include "net/contact/trial.h"

namespace keima {

// What runs a network on one GPU or stand-in.
struct DevicePlan {
  std::string device;
  ForEachTimedSize<Choice> choices;
};

// Gives each batch to the device with least to do, and there to the choice for its board. A back
// end is not started until a board needs it.
std::unique_ptr<Backend> make_gpu_backend(const Model& model, const std::vector<DevicePlan>& plans);

}  // namespace keima
