#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "net/backend/backend.h"
#include "net/backend/device.h"
#include "net/graph/model.h"

namespace keima {

// In the order of Precision.
constexpr std::array<std::string_view, 4> kPrecisionNames = {"int16", "bf16", "fp16", "fp32"};

std::string precision_name(Precision precision);
// Throws a UsageError for any other name.
Precision parse_precision(std::string_view name);

// A stand-in runs a GPU's code on the CPU, so that the GPU path can be tested on any machine.
enum class DeviceKind : uint8_t { cpu, gpu, stand_in };

// What a back end finds in this build and on this machine.
struct BackendStatus {
  std::string version = {};  // The version of the outside library that it needs, if any.
  bool has_cuda = false;     // Whether CUDA is compiled in, with or without a GPU.
  bool has_cuda_graphs = false;
  int gpus = 0;
  std::string gpu_problem = {};  // Why it can use no GPU, if it knows.
};

// All that the rest of Keima knows about a back end.
struct BackendFactory {
  std::string name;
  // On a CPU, `auto` takes the usable back end of the highest priority that has the precision. On a
  // GPU, first contact tries them in this order, and `auto` takes the fastest.
  int priority = 0;

  // Its precisions on each kind of device, with the default first. If a list is empty, the back
  // end does not run there, and needs no function for that kind.
  std::vector<Precision> cpu_precisions = {};
  std::vector<Precision> gpu_precisions = {};
  std::vector<Precision> stand_in_precisions = {};
  bool uses_cpu_kernels = false;  // Then engine.vector_target applies, and bench measures the peak.
  bool uses_libtorch = false;
  // Whether its devices heed DeviceSettings::fuse and `use_graphs`. First contact tries both ways.
  bool can_unfuse = true;
  bool has_graphs = false;

  // Loads whatever the back end needs, or throws an Error that says why it is not available.
  std::function<void()> load = [] {};
  // Called only after `load`. It may be slow, so a run on the CPU never calls it.
  std::function<BackendStatus()> probe = [] { return BackendStatus(); };

  // The files that `load` would load for a program in that folder. When one changes, first contact
  // is made again.
  std::function<std::vector<std::filesystem::path>(const std::filesystem::path&)> libraries =
      [](const std::filesystem::path&) { return std::vector<std::filesystem::path>(); };

  // Says why it cannot run this network on a GPU, or gives "" if it can.
  std::function<std::string(const Model&)> why_not = [](const Model&) { return std::string(); };

  std::function<std::unique_ptr<Backend>(const Model&, Precision, const std::string& vector_target)>
      make_on_cpu = {};
  // Each device is opened once in a process, and a DeviceQueue then drives it for all networks.
  std::function<std::unique_ptr<Device>(int number)> open_gpu = {};
  std::function<std::unique_ptr<Device>()> open_stand_in = {};

  const std::vector<Precision>& precisions(DeviceKind kind) const;
  bool runs_on(DeviceKind kind) const { return !precisions(kind).empty(); }
};

// A back end registers itself by defining one of these at namespace scope. Nothing refers to that
// object, so its file must be in the library keima_backends, which is linked whole.
struct BackendRegistration {
  explicit BackendRegistration(BackendFactory factory);
};

// Those that are compiled in, with the highest priority first. The list is complete once main has
// started.
std::span<const BackendFactory> registered_backends();
std::vector<std::string> backend_names();
// Throws a UsageError if none has that name.
const BackendFactory& find_backend(
    std::string_view name, std::span<const BackendFactory> backends = registered_backends());

}  // namespace keima
