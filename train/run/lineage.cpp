#include "train/run/lineage.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/config_file.h"
#include "base/error.h"
#include "base/text.h"
#include "net/format/network_file.h"
#include "net/format/tensor_file.h"

namespace keima {
namespace {

constexpr std::string_view kPlayerPrefix = "gen";
constexpr size_t kChecksumDigits = 8;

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

std::optional<RunTotals> published_totals(const Path& path) {
  if (!std::filesystem::is_regular_file(path)) return std::nullopt;
  try {
    RunTotals totals = read_totals(load_network(path));
    if (totals.run_id.empty()) return std::nullopt;
    return totals;
  } catch (const Error&) {
    return std::nullopt;
  }
}

bool holds_run(const RunFolder& run) {
  namespace fs = std::filesystem;
  const bool has_our_config = fs::exists(run.config()) && is_written_by_keima(run.config());
  const std::vector<int> generations = run.generations();
  const bool has_checkpoint = fs::exists(run.checkpoint());
  const bool has_networks = !generations.empty();
  // Two parts tell even if every network is damaged.
  if ((has_checkpoint || has_networks || fs::exists(run.latest())) &&
      has_our_config + has_checkpoint + has_networks + fs::exists(run.lock()) >= 2) {
    return true;
  }
  return published_totals(run.checkpoint()) || std::ranges::any_of(generations, [&](int number) {
           const std::optional<RunTotals> totals = published_totals(run.network(number));
           return totals && totals->generation == number;
         });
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
  if (generation > totals.generation) refuse_older(run.checkpoint(), totals.generation, generation);
}

bool is_played_after(const GameRecord& game, const RunTotals& generation) {
  return std::ranges::any_of(game.networks, [&](const std::string& name) {
    return generation_in(generation.run_id, name).value_or(0) > generation.generation;
  });
}

std::string player_name(int generation, const Path& network) {
  std::optional<std::string> sum = stated_checksum(network);
  if (!sum) sum = checksum(load_network(network).tensors);
  return fmt::format("{}{}-{}", kPlayerPrefix, generation, sum->substr(0, kChecksumDigits));
}

std::optional<int> generation_of(std::string_view player_name) {
  if (!player_name.starts_with(kPlayerPrefix)) return std::nullopt;
  player_name.remove_prefix(kPlayerPrefix.size());
  return parse_number<int>(player_name.substr(0, player_name.find('-')));
}

}  // namespace keima
