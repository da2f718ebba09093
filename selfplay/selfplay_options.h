#pragma once

#include <string>
#include <vector>

#include "base/options.h"
#include "core/game_spec.h"
#include "search/search_options.h"
#include "selfplay/game_mix.h"

namespace keima {

struct SelfplayOptions {
  int visits = 16;
  RootOptions root = {.method = RootMethod::gumbel, .noise_weight = 0.25, .temperature = 1};
  int temperature_moves = 10;
  double gumbel_late_noise = 0.2;
  bool stores_ownership = true;
  double full_share = 1;
  double fast_effort = 0.2;
  double surprise_share = 0.5;
  double komi_spread = 1.5;
  double wide_komi_share = 0.05;
  double handicap_share = 0.03;
  double opening_share = 0.15;
  // A game costs the square of its area, so a few large games take much of the time.
  std::string size_schedule =
      "0 7, 40000 9, 300000 9:10 13:9 19, 500000 13:9 19, 800000 13:3 25, 1500000 13 25, "
      "3000000 13 25:4";
  std::string other_sizes = {};
  std::string other_rules = {};
  bool skip_pointless_moves = true;
  double decided_winrate = 0.93;
  double decided_effort = 0.15;
  double max_moves_per_point = 3;
  int batch_size = 0;
  double save_seconds = 60;

  void declare(Options& options);
  // For games that need not finish early, such as those of a match.
  int full_batch_size() const { return batch_size > 0 ? batch_size : 16; }
};

// All that decides how self-play games go.
struct SelfplaySettings {
  GameSpec game;
  SearchOptions search;
  SelfplayOptions selfplay;

  // Throws a UsageError for rules that self-play cannot teach.
  void require_playable_rules() const;
  // The names of the rule sets that games have. The main one is first.
  std::vector<std::string> rule_sets() const;
  bool mixes_ways_of_counting() const;
  // The mean over the games of a run that has had so many rows.
  double scheduled_area(int64_t run_rows) const;
  // The batch size, where 0 is taken to be for a CPU.
  int games_per_batch(int64_t run_rows = kNoRun) const;
  // A copy in which a batch size of 0 has become what suits the device. A GPU needs batches of
  // `gpu_games` to keep it busy.
  SelfplaySettings on_device(bool is_gpu, int gpu_games, int64_t run_rows = kNoRun) const;
};

}  // namespace keima
