#pragma once

#include <string>

#include "base/options.h"
#include "core/position.h"
#include "search/search_options.h"

namespace keima {

struct GameOptions {
  int size = 9;
  std::string rules = "cgos";
  double komi = 7;

  void declare(Options& options);
  Position empty_position() const {
    return {Shape{size, size}, rules_named(rules), static_cast<float>(komi)};
  }
};

struct SelfplayOptions {
  int visits = 32;
  RootOptions root = {.method = RootMethod::gumbel, .noise_weight = 0.25, .temperature = 1};
  int temperature_moves = 10;
  double full_share = 1;
  double fast_effort = 0.2;
  double komi_spread = 1.5;
  bool skip_pointless_moves = true;
  double decided_winrate = 0.97;
  double decided_effort = 0.25;
  double max_moves_per_point = 3;
  int batch_size = 16;

  void declare(Options& options);
};

// All that decides how self-play games go.
struct SelfplaySettings {
  GameOptions game;
  SearchOptions search;
  SelfplayOptions selfplay;

  // Throws a UsageError for rules that self-play cannot count.
  void require_area_rules() const;
};

}  // namespace keima
