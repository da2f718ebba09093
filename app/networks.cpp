#include "app/networks.h"

#include <fmt/format.h>

#include "base/embedded_file.h"
#include "net/network_file.h"

KEIMA_EMBED_FILE(built_in_network_bytes, KEIMA_DEFAULT_NETWORK)

namespace keima {

Model built_in_network() { return parse_network(built_in_network_bytes(), "that is built in"); }

Model chosen_network(const CommandLine& line) {
  const std::optional<std::string> path = line.text("net");
  return path ? load_network(*path) : built_in_network();
}

std::string describe(const EngineOptions& engine) {
  const std::string target = engine.backend == "native" ? " (" + engine.vector_target + ")" : "";
  return fmt::format("{} {}{} on {}, {} thread{}", engine.backend, engine.precision, target,
                     engine.device, engine.threads, engine.threads == 1 ? "" : "s");
}

}  // namespace keima
