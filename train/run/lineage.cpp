#include "train/run/lineage.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <ranges>

#include "base/config_file.h"
#include "base/error.h"
#include "net/format/network_file.h"
#include "train/report/report.h"
#include "train/run/repair.h"

namespace keima {
namespace {

constexpr const char* kReplacedFolder = "replaced";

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

// Those of a network that some run published. The file may be anything.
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

}  // namespace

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

std::vector<Path> foreign_files(const RunFolder& run) {
  namespace fs = std::filesystem;
  std::vector<Path> files;
  if (!holds_run(run)) {
    files = {run.checkpoint(), run.latest(), run.metrics(), run.report()};
    for (const int generation : run.generations()) files.push_back(run.network(generation));
    // A run that was killed as it began has written these.
    if (!fs::exists(run.lock())) files.insert(files.end(), {run.log(), run.parent_window()});
  } else if (fs::is_regular_file(run.report()) && !is_report(run.report())) {
    files = {run.report()};
  }
  std::erase_if(files, [](const Path& file) { return !fs::exists(file); });
  return files;
}

void refuse_foreign_files(const RunFolder& run, const std::vector<Path>& files) {
  std::string names;
  for (const Path& file : files) names += (names.empty() ? "" : ", ") + file.string();
  const bool is_one = files.size() == 1;
  const bool has_network =
      std::ranges::find(files, run.latest()) != files.end() && published_totals(run.latest());
  throw Error("{} {} in the run's way. {}Choose another --run, or give --force to move {} to {}",
              names, is_one ? "exists, and is" : "exist, and are",
              has_network ? fmt::format("To train that network further, start a run elsewhere "
                                        "with --from {}. ",
                                        run.latest().string())
                          : "",
              is_one ? "it" : "them", (run.root() / kReplacedFolder).string());
}

void set_foreign_files_aside(const RunFolder& run, const std::vector<Path>& files) {
  Path aside;
  for (int number = 1; aside.empty() || std::filesystem::exists(aside); ++number)
    aside = run.root() / kReplacedFolder / fmt::format("{:04}", number);
  for (const Path& file : files) {
    const Path place = aside / file.lexically_relative(run.root());
    make_folder(place.parent_path());
    move_file(file, place);
    spdlog::info("Moved {} to {}", file.string(), place.string());
  }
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

}  // namespace keima
