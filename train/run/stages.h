#pragma once

#include <cstdint>

#include "net/graph/growth.h"
#include "train/train_options.h"

namespace keima {

// What suits a run of some length. A young network learns most from many rough games and large
// steps, and an old one needs more room, better games and smaller steps.
struct Pace {
  int stage = 0;
  NetworkSize network;
  double effort = 1;  // Self-play's visits, as a multiple of the setting.
  int generation_rows = 0;
  double learning_rate = 0;
  int average_steps = 0;
};

// The rows that a trained network is taken to have had, if it does not say: those of the last stage
// that suits its size.
int64_t presumed_rows(const RunSettings& settings, const Model& network);

// It depends on rows and not on time, so it is the same on any machine and over any legs.
Pace pace_at(const RunSettings& settings, int64_t rows);

}  // namespace keima
