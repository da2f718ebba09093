#include "train/run/parent_window.h"

#include <spdlog/spdlog.h>

#include <map>
#include <ranges>

#include "selfplay/record_format.h"
#include "selfplay/shard_reader.h"
#include "train/data/replay_window.h"
#include "train/run/lineage.h"

namespace keima {
namespace {

std::optional<RunFolder> run_around(const Path& source) {
  Path folder = std::filesystem::weakly_canonical(source);
  // The folder itself, or that of latest.safetensors, or that of nets/.
  for (int level = 0; level < 3; ++level, folder = folder.parent_path()) {
    if (RunFolder(folder).exists()) return RunFolder(folder);
  }
  return std::nullopt;
}

}  // namespace

void inherit_window(const RunFolder& run, const RunSettings& settings, const Path& source,
                    const Model& network) {
  const std::optional<RunFolder> parent = run_around(source);
  if (!parent) return;
  const RunTotals totals = read_totals(network);
  const Variant* variant = settings.game.variant();
  const int64_t wanted = ReplayWindow(settings.train.window).capacity(totals.rows);

  std::multimap<int64_t, GameRecord> newest;
  int64_t rows = 0;
  bool is_its_run = totals.generation == 0;
  const auto consider = [&](const GameRecord& game) {
    if (!game.labels.empty()) return;
    is_its_run |= !game.networks.empty() && generation_in(totals.run_id, game.networks.front());
    if (is_played_after(game, totals) || rules_named(game.rules).variant != variant) return;
    newest.emplace(game.time, game);
    rows += row_count(game);
    while (rows - row_count(newest.begin()->second) >= wanted) {
      rows -= row_count(newest.begin()->second);
      newest.erase(newest.begin());
    }
  };
  spdlog::info("Reading the games of {}", parent->root().string());
  for (const Path& games : {parent->parent_window(), parent->games()}) {
    if (std::filesystem::exists(games)) ShardReader(games).read_new(consider);
  }
  // The network's totals lack the games that it played itself.
  while (rows > totals.rows) {
    rows -= row_count(newest.rbegin()->second);
    newest.erase(std::prev(newest.end()));
  }
  if (!is_its_run || newest.empty()) return;

  std::string frames;
  for (const GameRecord& game : std::views::values(newest)) frames += to_frame(game);
  write_file(run.parent_window(), frames);
  spdlog::info("The replay window starts with {} of them.", newest.size());
}

}  // namespace keima
