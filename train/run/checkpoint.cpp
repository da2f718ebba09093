#include "train/run/checkpoint.h"

#include <spdlog/spdlog.h>

#include <functional>
#include <ranges>

#include "base/error.h"
#include "base/text.h"
#include "net/format/network_file.h"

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

bool comes_after(const Model& network, const Model& earlier) {
  return generation_in(read_totals(earlier).run_id, network_name(network)) >
         read_totals(earlier).generation;
}

// The path is asked for last, so that a job which is suspended here still finds out if its folder
// has been replaced.
void write_network(const Model& network, const std::function<Path()>& place) {
  const std::string bytes = serialise_network(network);
  const Path path = place();
  // A link leads to another generation, or to a user's file.
  if (std::filesystem::is_symlink(path)) std::filesystem::remove(path);
  write_file(path, bytes);
}

}  // namespace

Checkpoint split_checkpoint(Model whole) {
  Checkpoint checkpoint{std::move(whole)};
  Model& network = checkpoint.network;
  for (auto& [name, tensor] : network.tensors) {
    if (name.starts_with(kLearnerPrefix))
      checkpoint.learner[name.substr(kLearnerPrefix.size())] = std::move(tensor);
  }
  std::erase_if(network.tensors,
                [](const auto& entry) { return entry.first.starts_with(kLearnerPrefix); });
  checkpoint.job.limits = note(network, "leg_limits");
  read_note(network, "leg_seconds", checkpoint.job.seconds);
  read_note(network, "leg_generations", checkpoint.job.generations);
  read_note(network, "leg_samples_owed", checkpoint.samples_owed);
  read_note(network, "leg_samples_per_second", checkpoint.samples_per_second);
  read_note(network, "leg_later_seconds", checkpoint.later_seconds);
  checkpoint.selfplay_generation = parse_number<int>(note(network, "leg_selfplay_generation"));
  checkpoint.rollback = note(network, "leg_rollback");
  std::erase_if(network.notes, [](const auto& entry) { return entry.first.starts_with("leg_"); });
  return checkpoint;
}

void write_totals(const RunTotals& totals, Model& network) {
  network.notes["run_id"] = totals.run_id;
  network.notes["generation"] = std::to_string(totals.generation);
  network.notes["seconds"] = fmt::format("{:.3f}", totals.seconds);
  network.notes["games"] = std::to_string(totals.games);
  network.notes["rows"] = std::to_string(totals.rows);
  network.notes["steps"] = std::to_string(totals.steps);
  network.notes["samples"] = std::to_string(totals.samples);
  if (totals.parent_games == 0 && totals.parent_rows == 0) return;
  network.notes["parent_games"] = std::to_string(totals.parent_games);
  network.notes["parent_rows"] = std::to_string(totals.parent_rows);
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
  read_note(network, "parent_games", totals.parent_games);
  read_note(network, "parent_rows", totals.parent_rows);
  return totals;
}

std::string network_name(const Model& network) {
  const RunTotals totals = read_totals(network);
  return totals.run_id.empty() ? "unnamed" : fmt::format("{}-{}", totals.run_id, totals.generation);
}

std::optional<int> generation_in(const std::string& run_id, const std::string& network_name) {
  if (!network_name.starts_with(run_id + "-")) return std::nullopt;
  return parse_number<int>(network_name.substr(run_id.size() + 1));
}

void write_effort(double effort, Model& network) {
  network.notes["effort"] = fmt::to_string(effort);
}

double read_effort(const Model& network) {
  const double effort = parse_number<double>(note(network, "effort")).value_or(1);
  return effort > 0 && effort <= kMaxEffort ? effort : 1;
}

// The notes start with "leg_", which is the word for a job in stored names.
void save_checkpoint(const RunFolder& run, const Checkpoint& checkpoint) {
  Model whole = checkpoint.network;
  for (const auto& [name, tensor] : checkpoint.learner)
    whole.tensors[std::string(kLearnerPrefix) + name] = tensor;
  whole.notes["leg_limits"] = checkpoint.job.limits;
  whole.notes["leg_seconds"] = fmt::format("{:.3f}", checkpoint.job.seconds);
  whole.notes["leg_generations"] = std::to_string(checkpoint.job.generations);
  whole.notes["leg_samples_owed"] = std::to_string(checkpoint.samples_owed);
  whole.notes["leg_samples_per_second"] = fmt::format("{:.1f}", checkpoint.samples_per_second);
  whole.notes["leg_later_seconds"] = fmt::format("{:.3f}", checkpoint.later_seconds);
  if (!checkpoint.rollback.empty()) whole.notes["leg_rollback"] = checkpoint.rollback;
  if (checkpoint.selfplay_generation)
    whole.notes["leg_selfplay_generation"] = std::to_string(*checkpoint.selfplay_generation);
  write_network(whole, [&] { return run.checkpoint(); });
}

void save_generation(const RunFolder& run, const Checkpoint& checkpoint) {
  save_checkpoint(run, checkpoint);
  make_folder(run.networks());
  const int generation = read_totals(checkpoint.network).generation;
  write_network(checkpoint.network, [&] { return run.network(generation); });
}

void save_latest(const RunFolder& run, const Model& network) {
  write_network(network, [&] { return run.latest(); });
}

std::optional<Checkpoint> load_checkpoint(const RunFolder& run) {
  std::vector<Path> damaged;
  std::string first_fault;
  const auto load = [&](const Path& path) -> std::optional<Checkpoint> {
    if (!std::filesystem::exists(path)) return std::nullopt;
    try {
      return split_checkpoint(load_network(path));
    } catch (const DamageError& error) {
      damaged.push_back(path);
      if (first_fault.empty()) first_fault = error.what();
      return std::nullopt;
    }
  };
  std::optional<Checkpoint> newest = load(run.checkpoint());
  if (newest) return newest;

  Path source;
  const std::vector<int> generations = run.generations();
  for (const int generation : std::views::reverse(generations)) {
    source = run.network(generation);
    newest = load(source);
    if (newest) break;
  }
  std::optional<Checkpoint> latest = load(run.latest());
  if (latest && (!newest || comes_after(latest->network, newest->network))) {
    newest = std::move(latest);
    source = run.latest();
  }
  if (!newest && damaged.empty()) return std::nullopt;
  if (!newest) throw Error("{}, and the run has no sound network to go on from", first_fault);
  spdlog::warn("{}, so training goes on from {} with a new optimiser",
               first_fault.empty() ? "the run has no checkpoint" : first_fault, source.string());
  newest->damaged = std::move(damaged);
  return newest;
}

}  // namespace keima
