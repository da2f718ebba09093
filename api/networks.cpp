#include "api/networks.h"

#include <fmt/format.h>

#include "base/embedded_file.h"
#include "base/text.h"
#include "net/eval/gpu_engine.h"
#include "net/eval/network_evaluator.h"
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
  std::string text = engine.backend == "auto" ? "the fastest back end" : engine.backend;
  if (engine.precision != "auto")
    text += (engine.backend == "auto" ? " in " : " ") + engine.precision;
  if (engine.factory().uses_cpu_kernels) text += " (" + engine.vector_target + ")";
  return fmt::format("{} on {}, {}", text, engine.device, counted(engine.threads, "thread"));
}

std::string describe(const EngineOptions& engine, const Model& model, Shape shape) {
  if (!engine.on_gpu()) return describe(engine);
  std::string text;
  for (const auto& [device, choices] : plan_gpus(without_training_heads(model), engine)) {
    const Choice& choice = choices[timed_size_for(shape.width, shape.height)];
    text += fmt::format("{} on {}, ", choice.candidate.name(), device);
  }
  return text.empty() ? describe(moved_to_cpu(engine)) : text + counted(engine.threads, "thread");
}

}  // namespace keima
