#include "api/networks.h"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <array>

#include "api/public/store.h"
#include "base/embedded_file.h"
#include "base/error.h"
#include "base/os/shared_files.h"
#include "base/text.h"
#include "net/eval/gpu_engine.h"
#include "net/eval/network_evaluator.h"
#include "net/format/network_file.h"
#include "train/run/run_folder.h"

KEIMA_EMBED_FILE(default_network_bytes, KEIMA_WEIGHTS "/default.safetensors")
KEIMA_EMBED_FILE(zero_network_bytes, KEIMA_WEIGHTS "/zero.safetensors")

namespace keima {
namespace {

constexpr std::array kBuiltInNetworks = {
    BuiltInNetwork{kDefaultNetwork, "Keima's, distilled from KataGo's", default_network_bytes},
    BuiltInNetwork{"zero", "Keima's, from self-play alone", zero_network_bytes}};

[[noreturn]] void throw_not_intact(const PublicNetwork& network) {
  const Path path = installed_path(network);
  if (std::filesystem::exists(path))
    throw Error("{} is damaged; `keima net get {}` fetches it again", path.string(), network.name);
  throw Error("the network {0} is not in {1}; `keima net get {0}` fetches it", network.name,
              networks_folder().string());
}

Model load_public_network(const PublicNetwork& network) {
  if (!is_installed(network)) throw_not_intact(network);
  try {
    return load_network(installed_path(network));
  } catch (const Error&) {
    // gzip's own checksum guards each load, so the slower SHA-256 is needed only to name the cause.
    require_intact(network);
    throw;
  }
}

// A file wins, so that adding a name cannot change what a user's command means.
bool means_a_path(const std::string& name) {
  return !is_network_name(name) || std::filesystem::is_regular_file(name) ||
         (name != kDefaultNetwork && RunFolder(name).exists());
}

}  // namespace

std::span<const BuiltInNetwork> built_in_networks() { return kBuiltInNetworks; }

bool is_built_in_network(std::string_view name) {
  return std::ranges::count(kBuiltInNetworks, name, &BuiltInNetwork::name) > 0;
}

bool was_default_network(std::string_view name) {
  // Whoever replaces weights/default.safetensors adds the name of the one that goes.
  constexpr std::array<std::string_view, 5> kFormerDefaults = {
      "e0bedc2e-20", "04afdfde-28", "04afdfde-54", "04afdfde-86", "5a228f3f-75"};
  return std::ranges::count(kFormerDefaults, name) > 0;
}

Model built_in_network() { return network_by_name(std::string(kDefaultNetwork)); }

std::vector<std::string> network_names() {
  std::vector<std::string> names = {std::string(kBestNetwork)};
  for (const BuiltInNetwork& network : built_in_networks()) names.emplace_back(network.name);
  for (const PublicNetwork& network : public_networks()) names.emplace_back(network.name);
  return names;
}

bool is_network_name(std::string_view name) {
  return std::ranges::count(network_names(), name) > 0;
}

std::string own_network_name(const std::string& name) {
  if (name != kBestNetwork) return name;
  const std::string best = recall(Remembered::best).value_or("");
  if (!is_built_in_network(best) && find_public_network(best) == nullptr)
    throw Error("no network is the best here yet; `keima net get best` picks one and fetches it");
  return best;
}

std::string network_in_use() {
  return recall(Remembered::chosen).value_or(std::string(kDefaultNetwork));
}

Model network_by_name(const std::string& name) {
  const std::string own = own_network_name(name);
  for (const BuiltInNetwork& network : kBuiltInNetworks) {
    if (network.name == own) return parse_network(network.bytes(), "that is built in");
  }
  if (const PublicNetwork* network = find_public_network(own)) return load_public_network(*network);
  throw Error("no network is named '{}'", name);
}

void require_intact(const PublicNetwork& network) {
  if (!is_intact(network)) throw_not_intact(network);
}

Path network_file(const Path& path) {
  return RunFolder(path).exists() ? RunFolder(path).latest() : path;
}

void warn_if_network_name(const std::string& path) {
  if (is_network_name(path))
    spdlog::warn("using ./{0}, and not the network that Keima knows as {0}", path);
}

Model named_network(const std::string& name) {
  if (!means_a_path(name)) return network_by_name(name);
  warn_if_network_name(name);
  try {
    return load_network(network_file(name));
  } catch (const AbsentFileError& error) {
    throw AbsentFileError("{}{}", error.what(),
                          is_network_name(name) ? "" : suggestion(name, network_names()));
  }
}

std::string network_label(const std::string& name) {
  return means_a_path(name) ? to_utf8(network_file(name).filename().string())
                            : own_network_name(name);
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
