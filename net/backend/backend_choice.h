#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "net/backend/registry.h"

namespace keima {

// A device is named "cpu", "cuda:N" or, if it is a stand-in, "test:N". "cuda" means "cuda:0".

// Whether the text is "auto", "cpu", or a list of different GPUs or of different stand-ins.
bool is_device_list(std::string_view text);
std::vector<std::string> split_devices(std::string_view list);
// Of one device, or of all in a list.
DeviceKind device_kind(std::string_view devices);
// The N of a GPU or a stand-in, or -1 for any other name.
int gpu_number(std::string_view device);

// Where and how networks run, as the settings spell it.
struct BackendChoice {
  std::string device = "auto";
  std::string backend = "auto";
  std::string precision = "auto";

  bool operator==(const BackendChoice&) const = default;
};

// Settles the device, and loads the first back end that can use it. `backends` are in order of
// priority. On a CPU it replaces each "auto". On a GPU the back end and the precision depend on the
// network, so they stay as they are. It throws a UsageError for a combination that no back end has,
// and an Error for one that this machine cannot run. Only an automatic device falls back from an
// unusable GPU to the CPU.
BackendChoice choose_backend(const BackendChoice& wanted, std::span<const BackendFactory> backends,
                             bool has_gpu_driver, bool may_fall_back_to_cpu = true);

}  // namespace keima
