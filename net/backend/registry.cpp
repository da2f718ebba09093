#include "net/backend/registry.h"

#include <algorithm>
#include <utility>

#include "base/error.h"

namespace keima {
namespace {

// A local static exists whichever file's registration runs first.
std::vector<BackendFactory>& registry() {
  static std::vector<BackendFactory> factories;
  return factories;
}

}  // namespace

std::string precision_name(Precision precision) {
  return std::string(kPrecisionNames[static_cast<int>(precision)]);
}

Precision parse_precision(std::string_view name) {
  const auto found = std::ranges::find(kPrecisionNames, name);
  if (found == kPrecisionNames.end()) throw UsageError("there is no precision '{}'", name);
  return static_cast<Precision>(found - kPrecisionNames.begin());
}

const std::vector<Precision>& BackendFactory::precisions(DeviceKind kind) const {
  if (kind == DeviceKind::cpu) return cpu_precisions;
  return kind == DeviceKind::gpu ? gpu_precisions : stand_in_precisions;
}

BackendRegistration::BackendRegistration(BackendFactory factory) {
  registry().push_back(std::move(factory));
  // Names break ties, so that the order of linking does not matter.
  std::ranges::sort(registry(), [](const BackendFactory& a, const BackendFactory& b) {
    return a.priority != b.priority ? a.priority > b.priority : a.name < b.name;
  });
}

std::span<const BackendFactory> registered_backends() { return registry(); }

std::vector<std::string> backend_names() {
  std::vector<std::string> names;
  for (const BackendFactory& factory : registry()) names.push_back(factory.name);
  return names;
}

const BackendFactory& find_backend(std::string_view name,
                                   std::span<const BackendFactory> backends) {
  const auto found = std::ranges::find(backends, name, &BackendFactory::name);
  if (found == backends.end()) throw UsageError("this build has no back end '{}'", name);
  return *found;
}

}  // namespace keima
