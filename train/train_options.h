#pragma once

#include "base/options.h"
#include "net/eval/engine_options.h"
#include "selfplay/selfplay_options.h"
#include "train/learner/learner.h"

namespace keima {

constexpr int kMaxRows = 1'000'000'000;

// The shape of a new network.
struct NetOptions {
  int blocks = 2;
  int channels = 32;
  bool reply_head = false;
  bool grow = true;

  void declare(Options& options);
};

struct TargetOptions {
  double outcome_share = 0.3;
  double td_lambda = 0.9;
  bool with_reply = false;  // The network decides this.
};

struct WindowOptions {
  int min_rows = 4000;
  int max_rows = 1'000'000;
};

struct TrainOptions {
  double minutes = 10;
  double generations = kNoLimit;
  double stage_rows = 100'000;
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
  TrainOptions train;
  RatingOptions rating;

  void declare(Options& options);
};

}  // namespace keima
