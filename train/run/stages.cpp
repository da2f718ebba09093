#include "train/run/stages.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "base/error.h"
#include "base/text.h"
#include "train/run/checkpoint.h"

namespace keima {
namespace {

constexpr int kMaxFactor = 1000;
// The first two stages are for networks that know little.
constexpr size_t kFirstStageOfTrainedNetwork = 2;
// A network of another design is presumed to be as old as a residual one of this size.
constexpr NetworkSize kPresumedSize = {6, 48};

template <typename Number>
Number number_in(std::string_view word, std::string_view name, Number min, Number max) {
  const std::optional<Number> number = parse_number<Number>(word);
  if (number && *number >= min && *number <= max) return *number;
  throw UsageError("{} must be a {} from {} to {}, not '{}'", name,
                   std::is_integral_v<Number> ? "whole number" : "number", min, max, word);
}

StageFactors parse_stage(std::string_view row, double earlier_start) {
  const std::vector<std::string> words = split_words(row);
  if (words.size() != 5 || words[1].find('x') == std::string::npos)
    throw UsageError("it must be START BLOCKSxCHANNELS VISITS RATE ROWS, not '{}'", trim(row));
  const std::string_view size = words[1];
  const size_t cross = size.find('x');
  const StageFactors stage = {
      .start = number_in<double>(words[0], "START", 0, kMaxRows),
      .network = {number_in(size.substr(0, cross), "BLOCKS", 1, NetOptions::kMostBlocks),
                  number_in(size.substr(cross + 1), "CHANNELS", 1, NetOptions::kMostChannels)},
      .effort = number_in<double>(words[2], "VISITS", 1, kMaxEffort),
      .learning_rate = number_in<double>(words[3], "RATE", 1e-6, kMaxFactor),
      .generation_rows = number_in(words[4], "ROWS", 1, kMaxFactor)};
  if (stage.start <= earlier_start)
    throw UsageError("START must be more than {}, where the stage before starts", earlier_start);
  return stage;
}

}  // namespace

std::vector<StageFactors> parse_stages(std::string_view table) {
  // A run's config.toml is written with no escapes.
  if (table != one_line(table))
    throw UsageError("train.stages must be one line; in TOML, end each row with a backslash");
  std::vector<StageFactors> stages(1);
  for (const auto row : std::views::split(table, ',')) {
    try {
      stages.push_back(parse_stage({row.begin(), row.end()}, stages.back().start));
    } catch (const UsageError& error) {
      throw UsageError("train.stages, stage {}: {}", stages.size() + 1, error.what());
    }
  }
  return stages;
}

Stage stage_at(const RunSettings& settings, int64_t rows) {
  const TrainOptions& train = settings.train;
  const std::vector<StageFactors> stages = parse_stages(train.stages);
  const double age = static_cast<double>(rows) / train.stage_rows;
  const auto index =
      std::ranges::upper_bound(stages, age, {}, &StageFactors::start) - stages.begin() - 1;
  const StageFactors& factors = stages.at(index);
  const int64_t generation_rows = int64_t{train.generation_rows} * factors.generation_rows;
  const NetworkSize wanted = settings.net.grow ? factors.network : NetworkSize();
  const int average_steps = train.learner.average_steps;
  return {.index = static_cast<int>(index),
          .network = {std::max(settings.net.blocks, wanted.blocks),
                      std::max(settings.net.channels, wanted.channels)},
          .effort = factors.effort,
          .visits = static_cast<int>(factors.effort * settings.selfplay.visits),
          .generation_rows = static_cast<int>(std::min<int64_t>(generation_rows, kMaxRows)),
          .learning_rate = train.learning_rate * factors.learning_rate,
          // The moving average lengthens with the generations, unless it is turned off.
          .average_steps = average_steps == 1 ? 1 : average_steps * factors.generation_rows};
}

int64_t presumed_rows(const RunSettings& settings, const Model& network) {
  const std::vector<StageFactors> stages = parse_stages(settings.train.stages);
  double age = stages[std::min(kFirstStageOfTrainedNetwork, stages.size() - 1)].start;
  const NetworkSize size = growable_size(network).value_or(kPresumedSize);
  for (const StageFactors& stage : stages) {
    if (stage.network.blocks <= size.blocks && stage.network.channels <= size.channels)
      age = std::max(age, stage.start);
  }
  const double stage_rows = settings.train.stage_rows;
  return std::llround(age * (stage_rows == kNoLimit ? TrainOptions().stage_rows : stage_rows));
}

}  // namespace keima
