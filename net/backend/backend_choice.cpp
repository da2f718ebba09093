#include "net/backend/backend_choice.h"

#include <fmt/ranges.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "base/error.h"
#include "base/text.h"

namespace keima {
namespace {

using Backends = std::span<const BackendFactory>;
using Candidates = std::vector<const BackendFactory*>;

bool has_precision(const BackendFactory& backend, DeviceKind kind, const std::string& precision) {
  if (precision == "auto") return backend.runs_on(kind);
  return std::ranges::count(backend.precisions(kind), parse_precision(precision)) > 0;
}

Candidates candidates_on(DeviceKind kind, const BackendChoice& wanted, Backends backends) {
  Candidates candidates;
  for (const BackendFactory& backend : backends) {
    const bool is_allowed = wanted.backend == "auto" || wanted.backend == backend.name;
    if (is_allowed && has_precision(backend, kind, wanted.precision))
      candidates.push_back(&backend);
  }
  return candidates;
}

[[noreturn]] void refuse_precision(const BackendFactory& backend, const std::string& precision,
                                   Backends backends) {
  std::vector<std::string> others;
  for (const BackendFactory& other : backends) {
    if (!has_precision(other, DeviceKind::cpu, precision) &&
        !has_precision(other, DeviceKind::gpu, precision)) {
      continue;
    }
    if (&other == &backend)
      throw UsageError("the {} back end has no {} on this device", backend.name, precision);
    others.push_back(other.name);
  }
  if (others.empty()) throw UsageError("no back end of this build has {}", precision);
  throw UsageError("the {0} back end has no {1}; only the {2} back end has {1}", backend.name,
                   precision, fmt::join(others, " or the "));
}

// Says why there is no candidate.
[[noreturn]] void refuse_combination(DeviceKind kind, const BackendChoice& wanted,
                                     Backends backends) {
  if (wanted.backend == "auto") {
    const Candidates on_device = candidates_on(kind, {}, backends);
    if (on_device.empty()) throw UsageError("no back end of this build runs on {}", wanted.device);
    refuse_precision(*on_device.front(), wanted.precision, backends);
  }
  const BackendFactory& backend = find_backend(wanted.backend, backends);
  if (backend.runs_on(kind)) refuse_precision(backend, wanted.precision, backends);
  if (!backend.runs_on(DeviceKind::gpu))
    throw UsageError("the {} back end runs on the CPU only", backend.name);
  throw UsageError("the {} back end {}", backend.name,
                   kind == DeviceKind::cpu ? "runs on GPUs only, so it needs the device cuda"
                                           : "has no stand-in for a GPU");
}

void require_gpus(const BackendFactory& backend, const std::vector<std::string>& devices) {
  const BackendStatus status = backend.probe();
  if (!status.gpu_problem.empty()) throw Error("{}", status.gpu_problem);
  for (const std::string& device : devices) {
    if (gpu_number(device) >= status.gpus)
      throw Error("CUDA finds {}", counted(status.gpus, "GPU"));
  }
}

// The device must not be "auto". If no candidate is usable, the error gives every reason.
BackendChoice choose_on_device(const BackendChoice& wanted, Backends backends) {
  const DeviceKind kind = device_kind(wanted.device);
  const Candidates candidates = candidates_on(kind, wanted, backends);
  if (candidates.empty()) refuse_combination(kind, wanted, backends);
  std::vector<std::string> devices = split_devices(wanted.device);
  if (kind == DeviceKind::gpu) {
    for (std::string& device : devices) device = fmt::format("cuda:{}", gpu_number(device));
  }
  std::vector<std::string> problems;
  for (const BackendFactory* backend : candidates) {
    try {
      backend->load();
      if (kind == DeviceKind::gpu) require_gpus(*backend, devices);
    } catch (const Error& error) {
      problems.push_back((candidates.size() > 1 ? backend->name + ": " : "") + error.what());
      continue;
    }
    BackendChoice choice = {fmt::to_string(fmt::join(devices, ",")), wanted.backend,
                            wanted.precision};
    if (kind == DeviceKind::cpu) choice.backend = backend->name;
    // A stand-in's speed is no reason to give up accuracy.
    if (kind != DeviceKind::gpu && choice.precision == "auto")
      choice.precision = precision_name(backend->precisions(kind).front());
    return choice;
  }
  throw Error("{}", fmt::join(problems, "; "));
}

BackendChoice choose_on_gpus(const BackendChoice& wanted, Backends backends, bool has_driver) {
  try {
    if (!has_driver) throw Error("no NVIDIA driver or GPU was found");
    return choose_on_device(wanted, backends);
  } catch (const UsageError&) {
    throw;
  } catch (const Error& error) {
    throw Error("cannot use the device {}: {}", wanted.device, error.what());
  }
}

BackendChoice choose_with_any_device(const BackendChoice& wanted, Backends backends,
                                     bool has_driver, bool may_fall_back) {
  const BackendChoice on_gpu = {"cuda", wanted.backend, wanted.precision};
  const BackendChoice on_cpu = {"cpu", wanted.backend, wanted.precision};
  const bool suits_gpu = !candidates_on(DeviceKind::gpu, wanted, backends).empty();
  const bool suits_cpu = !candidates_on(DeviceKind::cpu, wanted, backends).empty();
  if (suits_gpu && !suits_cpu) return choose_on_gpus(on_gpu, backends, has_driver);
  if (!suits_cpu && wanted.backend != "auto")
    refuse_precision(find_backend(wanted.backend, backends), wanted.precision, backends);
  // The driver is looked for first, since loading a back end can take a second.
  if (suits_gpu && has_driver) {
    try {
      return choose_on_device(on_gpu, backends);
    } catch (const Error& error) {
      // It may well be usable with another back end or precision.
      std::string how = wanted.backend == "auto" ? "" : " with --backend " + wanted.backend;
      if (wanted.precision != "auto") how += " in --precision " + wanted.precision;
      if (!may_fall_back)
        throw Error("the GPU is unusable{}: {}. To use the CPU, give --device cpu", how,
                    error.what());
      spdlog::warn("using the CPU, as the GPU is unusable{}: {}", how, error.what());
    }
  }
  return choose_on_device(on_cpu, backends);
}

}  // namespace

std::vector<std::string> split_devices(std::string_view list) {
  std::vector<std::string> names;
  for (const auto name : std::views::split(list, ','))
    names.emplace_back(trim(std::string_view(name.begin(), name.end())));
  return names;
}

DeviceKind device_kind(std::string_view devices) {
  if (devices.starts_with("test:")) return DeviceKind::stand_in;
  return devices.starts_with("cuda") ? DeviceKind::gpu : DeviceKind::cpu;
}

int gpu_number(std::string_view device) {
  if (device == "cuda") return 0;
  if (!device.starts_with("cuda:") && !device.starts_with("test:")) return -1;
  return std::max(parse_number<int>(device.substr(device.find(':') + 1)).value_or(-1), -1);
}

bool is_device_list(std::string_view text) {
  const std::vector<std::string> names = split_devices(text);
  std::set<int> numbers;
  const auto is_new_gpu = [&](const std::string& name) {
    return gpu_number(name) >= 0 && device_kind(name) == device_kind(text) &&
           numbers.insert(gpu_number(name)).second;
  };
  return text == "auto" || text == "cpu" ||
         (!names.empty() && std::ranges::all_of(names, is_new_gpu));
}

BackendChoice choose_backend(const BackendChoice& wanted, std::span<const BackendFactory> backends,
                             bool has_gpu_driver, bool may_fall_back_to_cpu) {
  if (wanted.device == "auto")
    return choose_with_any_device(wanted, backends, has_gpu_driver, may_fall_back_to_cpu);
  if (device_kind(wanted.device) == DeviceKind::gpu)
    return choose_on_gpus(wanted, backends, has_gpu_driver);
  return choose_on_device(wanted, backends);
}

}  // namespace keima
