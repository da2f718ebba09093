#include "train/run/stages.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace keima {
namespace {

// All but the network are multiples of the settings.
struct Stage {
  double rows;
  NetworkSize network;
  double effort;
  double learning_rate;
  int generation_rows;  // The moving average lengthens alike.
};

// Weight decay forgets in 1 / (rate * decay) steps. That memory has to lengthen with the run, or
// a late leg unlearns more than its own games can teach.
constexpr std::array kStages = {
    Stage{0, {0, 0}, 1, 1, 1},         Stage{1, {4, 32}, 1, 0.5, 2},
    Stage{6, {4, 32}, 1.5, 0.35, 4},   Stage{25, {6, 48}, 2, 0.25, 6},
    Stage{50, {6, 48}, 3, 0.08, 10},   Stage{150, {8, 64}, 3, 0.05, 15},
    Stage{500, {10, 96}, 4, 0.03, 20},
};

}  // namespace

int64_t presumed_rows(const RunSettings& settings, const Model& network) {
  // The first two stages are for networks that know little.
  double age = kStages[2].rows;
  const NetworkSize size = residual_size(network).value_or(kStages[4].network);
  for (const Stage& stage : kStages) {
    if (stage.network.blocks <= size.blocks && stage.network.channels <= size.channels)
      age = std::max(age, stage.rows);
  }
  const double stage_rows = settings.train.stage_rows;
  return std::llround(age * (stage_rows == kNoLimit ? TrainOptions().stage_rows : stage_rows));
}

Pace pace_at(const RunSettings& settings, int64_t rows) {
  const TrainOptions& train = settings.train;
  const double age = static_cast<double>(rows) / train.stage_rows;
  const auto number =
      std::ranges::upper_bound(kStages, age, {}, &Stage::rows) - kStages.begin() - 1;
  const Stage& stage = kStages.at(number);
  const int64_t generation_rows = int64_t{train.generation_rows} * stage.generation_rows;
  const NetworkSize wanted = settings.net.grow ? stage.network : NetworkSize();
  return {.stage = static_cast<int>(number),
          .network = {std::max(settings.net.blocks, wanted.blocks),
                      std::max(settings.net.channels, wanted.channels)},
          .effort = stage.effort,
          .generation_rows = static_cast<int>(std::min<int64_t>(generation_rows, kMaxRows)),
          .learning_rate = train.learning_rate * stage.learning_rate,
          .average_steps = train.learner.average_steps == 1
                               ? 1
                               : train.learner.average_steps * stage.generation_rows};
}

}  // namespace keima
