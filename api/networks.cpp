#include "api/networks.h"

#include <fmt/format.h>

#include "base/embedded_file.h"
#include "base/text.h"
#include "net/format/network_file.h"
#include "train/run/run_folder.h"

KEIMA_EMBED_FILE(built_in_network_bytes, KEIMA_DEFAULT_NETWORK)

namespace keima {

Model built_in_network() { return parse_network(built_in_network_bytes(), "that is built in"); }

Path network_file(const Path& path) {
  return RunFolder(path).exists() ? RunFolder(path).latest() : path;
}

Model named_network(const std::string& name) {
  if (name == "default" && !std::filesystem::is_regular_file(name)) return built_in_network();
  return load_network(network_file(name));
}

std::string describe(const EngineOptions& engine) {
  const std::string target =
      engine.factory().uses_cpu_kernels ? " (" + engine.vector_target + ")" : "";
  return fmt::format("{} {}{} on {}, {} thread{}", engine.backend, engine.precision, target,
                     engine.device, engine.threads, engine.threads == 1 ? "" : "s");
}

}  // namespace keima
