#include "train/run/rollback.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "net/format/network_file.h"
#include "selfplay/record_format.h"
#include "selfplay/shard_reader.h"
#include "train/run/lineage.h"
#include "train/run/metrics.h"
#include "train/run/repair.h"

namespace keima {
namespace {

namespace fs = std::filesystem;

std::vector<Path> entries_of(const Path& folder) {
  std::error_code absent;
  return {fs::directory_iterator(folder, absent), fs::directory_iterator()};
}

std::optional<Checkpoint> sound_checkpoint(const RunFolder& run) {
  if (!fs::exists(run.checkpoint())) return std::nullopt;
  try {
    return split_checkpoint(load_network(run.checkpoint()));
  } catch (const DamageError& error) {
    spdlog::debug("{}", error.what());
    return std::nullopt;
  }
}

class Rollback {
 public:
  Rollback(const RunFolder& run, const Checkpoint& point)
      : run_(run), point_(point), totals_(read_totals(point.network)) {
    for (int number = 1; aside_.empty() || fs::exists(aside_); ++number)
      aside_ = run.rolled_back() / fmt::format("{:04}-to-{}", number, totals_.generation);
    for (const int generation : run.generations()) {
      if (generation > totals_.generation) later_.push_back(generation);
    }
  }

  void carry_out() const {
    // The checkpoint goes back first and the newest network leaves last, so that a rollback which
    // is half done shows as an older checkpoint.
    for (const Path& file : {run_.checkpoint(), run_.latest(), run_.metrics()}) {
      if (fs::exists(file)) fs::copy_file(file, place_for(file));
    }
    save_checkpoint(run_, point_);
    save_latest(run_, point_.network);
    cut_metrics();
    move_games();
    move_matches();
    for (const int generation : later_) move(run_.network(generation));
    spdlog::info("The run goes back to generation {}. {} and all that came of {} are in {}",
                 totals_.generation, counted(std::ssize(later_), "later network"),
                 later_.size() == 1 ? "it" : "them", aside_.string());
  }

 private:
  Path place_for(const Path& file) const {
    Path place = aside_ / file.lexically_relative(run_.root());
    make_folder(place.parent_path());
    return place;
  }

  void move(const Path& file) const { move_file(file, place_for(file)); }

  void cut_metrics() const {
    std::string kept;
    for (const auto& [generation, line] : read_metrics(run_.metrics())) {
      if (generation <= totals_.generation) kept += line + "\n";
    }
    write_file(run_.metrics(), kept);
  }

  void move_games() const {
    if (!fs::exists(run_.games())) return;
    for (const Path& shard : list_files(run_.games(), kShardExtension)) {
      if (!is_own_shard(run_, shard)) continue;
      std::string kept;
      bool has_later_games = false;
      ShardReader(shard).read_new([&](const GameRecord& game) {
        const bool is_later = is_played_after(game, totals_);
        has_later_games |= is_later;
        if (!is_later) kept += to_frame(game);
      });
      if (!has_later_games) continue;
      if (!kept.empty()) write_file(name_for_kept_games(shard), kept);
      // Under its own extension, whatever reads the run's folder would still count it.
      move_file(shard, place_for(shard).concat(".rolled-back"));
    }
    if (later_.empty()) return;
    for (const Path& file : entries_of(run_.unfinished())) {
      if (file.extension() == ".unfinished") move(file);
    }
  }

  bool is_later(std::string_view player) const {
    return generation_of(player).value_or(0) > totals_.generation;
  }

  void move_matches() const {
    for (const Path& conditions : entries_of(run_.gating())) {
      for (const Path& gate : entries_of(conditions)) {
        if (is_later(gate.filename().string())) move(gate);
      }
    }
    std::set<std::string> later_players;
    for (const int generation : later_) {
      try {
        later_players.insert(player_name(generation, run_.network(generation)));
      } catch (const DamageError&) {
        spdlog::debug("generation {} is damaged, and has no name as a player", generation);
      }
    }
    for (const Path& conditions : entries_of(run_.ratings())) {
      // There, another run's generations play too.
      const bool is_across = conditions.string().ends_with("-across");
      for (const Path& game : entries_of(conditions)) {
        std::string name = game.stem().string();
        std::ranges::replace(name, '_', ' ');
        const auto belongs_later = [&](const std::string& player) {
          return is_across ? later_players.contains(player) : is_later(player);
        };
        if (std::ranges::any_of(split_words(name), belongs_later)) move(game);
      }
    }
  }

  const RunFolder& run_;
  const Checkpoint& point_;
  RunTotals totals_;
  std::vector<int> later_;
  Path aside_;
};

}  // namespace

std::string RollbackRequest::name() const {
  return is_forced ? fmt::format("{} {:016x}", generation, settings_key)
                   : std::to_string(generation);
}

bool is_rollback_due(const RunFolder& run, const RollbackRequest& request) {
  const std::optional<Checkpoint> stored = sound_checkpoint(run);
  if (stored && (stored->rollback + " ").starts_with(request.name() + " ")) return false;
  // With the checkpoint there already, an earlier rollback was cut short or led to no training.
  if (request.is_forced ||
      (stored && read_totals(stored->network).generation == request.generation))
    return true;
  for (const Path& earlier : entries_of(run.rolled_back())) {
    if (!earlier.string().ends_with(fmt::format("-to-{}", request.generation))) continue;
    throw UsageError(
        "{} has gone back to generation {} before, and has been trained since. Leave out "
        "--rollback to go on, or give --force to go back again",
        run.root().string(), request.generation);
  }
  return true;
}

Checkpoint rollback_point(const RunFolder& run, int generation) {
  if (!fs::exists(run.network(generation))) {
    throw UsageError("cannot go back to generation {}, as there is no {}", generation,
                     run.network(generation).string());
  }
  Checkpoint point{load_network(run.network(generation))};
  point.selfplay_generation = generation;
  // A checkpoint of that generation also has its optimiser.
  std::optional<Checkpoint> stored = sound_checkpoint(run);
  if (stored && stored->network.tensors == point.network.tensors)
    point.learner = std::move(stored->learner);
  return point;
}

void roll_back_run(const RunFolder& run, const Checkpoint& point) {
  Rollback(run, point).carry_out();
}

}  // namespace keima
