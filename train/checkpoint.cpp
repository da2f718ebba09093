#include "train/checkpoint.h"

#include <spdlog/spdlog.h>

#include "base/error.h"
#include "base/text.h"
#include "net/network_file.h"

namespace keima {
namespace {

constexpr std::string_view kLearnerPrefix = "learner/";

std::string note(const Model& network, const std::string& key) {
  const auto found = network.notes.find(key);
  return found == network.notes.end() ? "" : found->second;
}

template <typename Number>
void read_note(const Model& network, const std::string& key, Number& number) {
  number = std::max(parse_number<Number>(note(network, key)).value_or(0), Number{0});
}

}  // namespace

void write_totals(const RunTotals& totals, Model& network) {
  network.notes["run_id"] = totals.run_id;
  network.notes["generation"] = std::to_string(totals.generation);
  network.notes["seconds"] = fmt::format("{:.3f}", totals.seconds);
  network.notes["games"] = std::to_string(totals.games);
  network.notes["rows"] = std::to_string(totals.rows);
  network.notes["steps"] = std::to_string(totals.steps);
  network.notes["samples"] = std::to_string(totals.samples);
}

RunTotals read_totals(const Model& network) {
  RunTotals totals;
  totals.run_id = note(network, "run_id");
  read_note(network, "generation", totals.generation);
  read_note(network, "seconds", totals.seconds);
  read_note(network, "games", totals.games);
  read_note(network, "rows", totals.rows);
  read_note(network, "steps", totals.steps);
  read_note(network, "samples", totals.samples);
  return totals;
}

std::string network_name(const Model& network) {
  const RunTotals totals = read_totals(network);
  return totals.run_id.empty() ? "unnamed" : fmt::format("{}-{}", totals.run_id, totals.generation);
}

void publish(const RunFolder& run, const Checkpoint& checkpoint) {
  Model whole = checkpoint.network;
  for (const auto& [name, tensor] : checkpoint.learner) {
    whole.tensors[std::string(kLearnerPrefix) + name] = tensor;
  }
  save_network(run.checkpoint(), whole);
  make_folder(run.networks());
  save_network(run.network(read_totals(checkpoint.network).generation), checkpoint.network);
}

std::optional<Checkpoint> load_checkpoint(const RunFolder& run) {
  if (!std::filesystem::exists(run.checkpoint())) {
    const std::vector<int> generations = run.generations();
    const Path path = generations.empty() ? run.latest() : run.network(generations.back());
    if (!std::filesystem::exists(path)) return std::nullopt;
    Checkpoint checkpoint{load_network(path), {}};
    spdlog::warn("the run has no checkpoint, so it goes on from {} with a new optimiser",
                 path.string());
    return checkpoint;
  }
  Checkpoint checkpoint;
  try {
    checkpoint.network = load_network(run.checkpoint());
  } catch (const Error& error) {
    throw Error("{}; move it away to go on from the newest network", error.what());
  }
  TensorMap& tensors = checkpoint.network.tensors;
  for (auto& [name, tensor] : tensors) {
    if (name.starts_with(kLearnerPrefix)) {
      checkpoint.learner[name.substr(kLearnerPrefix.size())] = std::move(tensor);
    }
  }
  std::erase_if(tensors, [](const auto& entry) { return entry.first.starts_with(kLearnerPrefix); });
  return checkpoint;
}

}  // namespace keima
