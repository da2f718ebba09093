#include "train/lineage.h"

#include <algorithm>
#include <ranges>

#include "base/config_file.h"
#include "base/error.h"
#include "net/network_file.h"

namespace keima {
namespace {

std::optional<Model> sound_network(const Path& path) {
  if (!std::filesystem::exists(path)) return std::nullopt;
  try {
    return split_checkpoint(load_network(path)).network;
  } catch (const DamageError&) {
    return std::nullopt;
  }
}

// A network of the run has its id, and the weights that nets/ has for its generation.
void require_kin(const RunFolder& run, const Path& path, const Model& network,
                 const std::string& run_id) {
  const RunTotals totals = read_totals(network);
  const std::optional<Model> published = sound_network(run.network(totals.generation));
  if (totals.run_id == run_id && (!published || published->tensors == network.tensors)) return;
  throw Error(
      "{} is not one of this run's generations. Move it away to go on with the run, or start "
      "another run from it with --from",
      path.string());
}

[[noreturn]] void refuse_older(const Path& path, int generation, int newest) {
  throw Error(
      "{0} is generation {1}, but the run has reached generation {2}. Remove it to go on from {2}, "
      "or give --rollback {1} to go back",
      path.string(), generation, newest);
}

}  // namespace

std::vector<Path> foreign_files(const RunFolder& run) {
  namespace fs = std::filesystem;
  const bool has_our_config = fs::exists(run.config()) && is_written_by_keima(run.config());
  const std::vector<int> generations = run.generations();
  const bool has_checkpoint = fs::exists(run.checkpoint());
  const bool has_lock = fs::exists(run.lock());
  const bool has_networks = !generations.empty();
  // Any one part of a run may be lost, damaged or copied from elsewhere, but two tell.
  if ((has_checkpoint || has_networks || fs::exists(run.latest())) &&
      has_our_config + has_checkpoint + has_networks + has_lock >= 2) {
    return {};
  }

  std::vector<Path> files = {run.checkpoint(), run.latest(), run.metrics(), run.report()};
  for (const int generation : generations) files.push_back(run.network(generation));
  // A run that was killed as it began has written these.
  if (!has_lock) files.insert(files.end(), {run.log(), run.parent_window()});
  std::erase_if(files, [](const Path& file) { return !fs::exists(file); });
  return files;
}

void require_one_line(const RunFolder& run, const Checkpoint& stored, bool may_be_gated) {
  const RunTotals totals = read_totals(stored.network);
  const std::vector<int> generations = run.generations();
  for (const int generation : std::views::reverse(generations)) {
    const std::optional<Model> newest = sound_network(run.network(generation));
    if (!newest) continue;
    require_kin(run, run.checkpoint(), stored.network, read_totals(*newest).run_id);
    if (totals.generation < generation)
      refuse_older(run.checkpoint(), totals.generation, generation);
    break;
  }

  const std::optional<Model> latest = sound_network(run.latest());
  if (!latest) return;
  require_kin(run, run.latest(), *latest, totals.run_id);
  const int generation = read_totals(*latest).generation;
  // A kill can come between the checkpoint and latest.safetensors.
  if (generation < stored.selfplay_generation.value_or(may_be_gated ? 0 : totals.generation - 1))
    refuse_older(run.latest(), generation, totals.generation);
  if (generation > totals.generation && !stored.learner.empty())
    refuse_older(run.checkpoint(), totals.generation, generation);
}

bool is_played_after(const GameRecord& game, const RunTotals& generation) {
  return std::ranges::any_of(game.networks, [&](const std::string& name) {
    return generation_in(generation.run_id, name).value_or(0) > generation.generation;
  });
}

}  // namespace keima
