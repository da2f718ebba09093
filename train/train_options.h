#pragma once

#include "base/options.h"
#include "net/engine_options.h"
#include "selfplay/selfplay_options.h"
#include "train/learner.h"

namespace keima {

// The shape of a new network.
struct NetOptions {
  int blocks = 4;
  int channels = 32;
  bool reply_head = false;

  void declare(Options& options);
};

struct TargetOptions {
  double outcome_share = 0.3;
  double td_lambda = 0.9;
  bool with_reply = false;  // The network decides this.
};

struct WindowOptions {
  int min_rows = 20'000;
  int max_rows = 500'000;
};

struct TrainOptions {
  double minutes = 10;
  double generations = kNoLimit;
  int generation_rows = 5000;
  double reuse = 3;
  int batch_size = 256;
  double learning_rate = 0.003;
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
  int visits = 8;
  int games = 16;

  void declare(Options& options);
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
