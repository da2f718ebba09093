#pragma once

#include <string>
#include <vector>

#include "base/options.h"
#include "core/game_spec.h"
#include "search/search_options.h"

namespace keima {

struct SizeShare {
  int size = 0;
  double share = 0;
};

// Declares a setting such as "13:0.1,19:0.02", and reads its value.
void add_size_shares(Options& options, std::string key, std::string& field, std::string help);
std::vector<SizeShare> size_shares(const std::string& list);

struct SelfplayOptions {
  int visits = 16;
  RootOptions root = {.method = RootMethod::gumbel, .noise_weight = 0.25, .temperature = 1};
  int temperature_moves = 10;
  double full_share = 1;
  double fast_effort = 0.2;
  double surprise_share = 0.5;
  double komi_spread = 1.5;
  double wide_komi_share = 0.05;
  double handicap_share = 0.03;
  double opening_share = 0.15;
  std::string other_sizes = {};
  bool skip_pointless_moves = true;
  double decided_winrate = 0.93;
  double decided_effort = 0.15;
  double max_moves_per_point = 3;
  int batch_size = 0;
  double save_seconds = 60;

  void declare(Options& options);
  std::vector<SizeShare> size_shares() const { return keima::size_shares(other_sizes); }
  // For games that need not finish early, such as those of a match.
  int full_batch_size() const { return batch_size > 0 ? batch_size : 16; }
};

// All that decides how self-play games go.
struct SelfplaySettings {
  GameSpec game;
  SearchOptions search;
  SelfplayOptions selfplay;

  // Throws a UsageError for rules that self-play cannot count.
  void require_area_rules() const;
  // The batch size, where 0 is taken to be for a CPU.
  int games_per_batch() const;
  // A copy in which a batch size of 0 has become what suits the device. A GPU needs batches of
  // `gpu_games` to keep it busy.
  SelfplaySettings on_device(bool is_gpu, int gpu_games) const;
};

}  // namespace keima
