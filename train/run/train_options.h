#pragma once

#include <string>

#include "base/options.h"
#include "net/eval/engine_options.h"
#include "net/graph/architecture.h"
#include "selfplay/distil/distil_options.h"
#include "selfplay/selfplay_options.h"
#include "train/data/data_options.h"
#include "train/learner/learner.h"

namespace keima {

constexpr int kMaxRows = 1'000'000'000;

// The shape of a new network.
struct NetOptions {
  static constexpr int kMostBlocks = 80;
  static constexpr int kMostChannels = 1024;

  Architecture architecture = Architecture::residual;
  int blocks = 2;
  int channels = 32;
  std::string encoder = std::string(kDefaultEncoder);
  PerHead<bool> extra_heads;  // Those beyond the required ones.
  bool grow = true;

  void declare(Options& options);
  // With random weights.
  Model make_network(uint64_t seed) const;
  // The heads that these ask for, and that the network lacks and can be given.
  std::vector<HeadShape> heads_to_add(const Model& network) const;
};

struct TrainOptions {
  double minutes = 10;
  double generations = kNoLimit;
  double stage_rows = 100'000;
  // The stages after the first, in the form that parse_stages reads. Weight decay forgets in
  // 1 / (rate * decay) steps. The rate falls so that this memory lengthens with the run, or else a
  // late job would unlearn more than its own games can teach.
  std::string stages =
      "1 4x32 1 0.5 2, "
      "6 4x32 1.5 0.35 4, "
      "25 6x48 2 0.25 6, "
      "50 6x48 3 0.08 10, "
      "150 8x64 3 0.05 15, "
      "500 10x96 4 0.03 20";
  int generation_rows = 2500;
  double reuse = 2.5;
  int batch_size = 128;
  double learning_rate = 0.008;
  int warmup_steps = 20;
  double decay_share = 0.35;
  double final_rate = 0.1;
  int gate_games = 0;
  double gate_score = 0.55;
  double keep_networks = kNoLimit;
  bool prune_games = false;
  WindowOptions window;
  TargetOptions targets;
  LearnerSettings learner;

  void declare(Options& options);
};

struct RatingOptions {
  double share = 0.05;
  int visits = 0;
  int games = 16;

  void declare(Options& options);
  int visits_on(int board_size) const;
};

// All that a run's config.toml holds.
struct RunSettings : SelfplaySettings {
  EngineOptions engine;
  NetOptions net;
  DistilOptions distil;
  TrainOptions train;
  RatingOptions rating;

  void declare(Options& options);
  // Under territory or mixed rules, a new network needs inputs that show the rules.
  void fit_encoder_to_rules();
  // As `on_device`, once the run has had this many rows. `gpu_games` would fill a GPU's batches.
  SelfplaySettings for_selfplay(int gpu_games, int64_t run_rows) const;
};

}  // namespace keima
