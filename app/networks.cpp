#include "app/networks.h"

#include <fmt/format.h>

#include "net/network_file.h"

// The assembler copies the file in, which takes no time, unlike compiling it as an array.
asm(".pushsection .rodata\n"
    "kNetworkBegin: .incbin \"" KEIMA_DEFAULT_NETWORK
    "\"\n"
    "kNetworkEnd:\n"
    ".popsection");
extern "C" const char kNetworkBegin[];
extern "C" const char kNetworkEnd[];

namespace keima {

Model chosen_network(const CommandLine& line) {
  if (const std::optional<std::string> path = line.text("net")) return load_network(*path);
  return parse_network({kNetworkBegin, kNetworkEnd}, "that is built in");
}

std::string describe(const EngineOptions& engine) {
  const std::string target = engine.backend == "native" ? " (" + engine.vector_target + ")" : "";
  return fmt::format("{} {}{} on {}, {} thread{}", engine.backend, engine.precision, target,
                     engine.device, engine.threads, engine.threads == 1 ? "" : "s");
}

}  // namespace keima
