#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "net/graph/growth.h"
#include "train/run/train_options.h"

// A young network learns most from many rough games and large steps. An old one needs more room,
// better games and smaller steps. So a run passes through the stages that train.stages lists.
namespace keima {

// One row of that table. All but the network are multiples of the settings.
struct StageFactors {
  double start = 0;
  NetworkSize network;
  double effort = 1;
  double learning_rate = 1;
  int generation_rows = 1;
};

// The first stage, which changes no setting, and then those of the table. A fault is a UsageError
// that names the stage.
std::vector<StageFactors> parse_stages(std::string_view table);

// The values that a run trains with in one stage.
struct Stage {
  int index = 0;
  NetworkSize network;
  double effort = 1;  // Self-play's visits, as a multiple of the setting.
  int visits = 0;
  int generation_rows = 0;
  double learning_rate = 0;
  int average_steps = 0;
};

// The stage depends on rows and not on time, so it is the same on any machine and over any jobs.
Stage stage_at(const RunSettings& settings, int64_t rows);

// The rows that a trained network is taken to have had, if it does not say: those at the start of
// the last stage that suits its size.
int64_t presumed_rows(const RunSettings& settings, const Model& network);

}  // namespace keima
