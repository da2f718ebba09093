#include "net/backend/cuda/schedule.h"

#include <algorithm>
#include <limits>
#include <optional>
#include <ranges>

#include "base/error.h"

namespace keima::cuda {
namespace {

// The kernels' offsets are ints, and a tile may reach a little past its last point.
int checked_offset(int64_t bytes) {
  if (bytes > std::numeric_limits<int>::max() - (1 << 20))
    throw OutOfMemoryError("the batch needs more than 2 GB on the GPU; lower engine.max_batch");
  return static_cast<int>(bytes);
}

// Those that the wanted outputs depend on.
std::vector<Layer> needed_layers(const Layers& network, OutputSet wanted) {
  std::vector<Layer> needed;
  std::vector<bool> is_read(network.values.size());
  for (Layer layer : std::views::reverse(network.layers)) {
    if (layer.result != kAbsent && !contains(wanted, layer.result)) layer.result = kAbsent;
    if (layer.output != kNoValue && !is_read[layer.output]) layer.output = kNoValue;
    if (layer.output == kNoValue && layer.result == kAbsent) continue;
    for (const int value : {layer.input, layer.residual, layer.broadcast}) {
      if (value != kNoValue) is_read[value] = true;
    }
    needed.push_back(layer);
  }
  std::ranges::reverse(needed);
  return needed;
}

std::vector<ValueAccess> accesses_of(const std::vector<Layer>& layers) {
  std::vector<ValueAccess> accesses;
  for (const Layer& layer : layers) {
    ValueAccess& access = accesses.emplace_back();
    access.reads = {layer.input, layer.residual, layer.broadcast};
    std::erase(access.reads, kNoValue);
    if (layer.output != kNoValue && layer.output != layer.residual) access.writes = {layer.output};
  }
  return accesses;
}

// A thread reads only those elements of a residual that it then writes. So a layer that is the last
// to read its residual writes over it, and a whole tower needs two buffers.
void overwrite_residuals(std::vector<Layer>& layers) {
  const std::vector<std::vector<int>> dying = last_uses(accesses_of(layers));
  std::vector<std::pair<int, int>> renamings;
  for (size_t i = 0; i < layers.size(); ++i) {
    const Layer& layer = layers[i];
    if (layer.residual != layer.input && std::ranges::count(dying[i], layer.residual) > 0)
      renamings.emplace_back(layer.output, layer.residual);
  }
  for (const auto& [from, to] : std::views::reverse(renamings)) {
    for (Layer& layer : layers) {
      for (int* value : {&layer.input, &layer.output, &layer.residual, &layer.broadcast}) {
        if (*value == from) *value = to;
      }
    }
  }
}

// A small step's kernel loops, so a few blocks for each multiprocessor are enough.
int small_step_blocks(const Step& step, int boards, int area, const CardLimits& card) {
  int64_t threads = int64_t{boards} * area;
  if (step.operation == Operation::globals) threads = int64_t{boards} * step.out_channels;
  if (step.operation == Operation::pool)
    threads = int64_t{boards} * step.in_channels / kGroupChannels * kLanes;
  if (step.operation == Operation::linear) {
    threads =
        int64_t{round_up(boards, kLinearBoards)} / kLinearBoards * step.out_channels * kLinearLanes;
  }
  return std::min<int64_t>((threads + kThreads - 1) / kThreads, 8 * card.multiprocessors);
}

class Scheduler {
 public:
  Scheduler(const Layers& network, BatchShape shape, const CardLimits& card)
      : layers_(needed_layers(network, shape.outputs)),
        card_(card),
        rows_(shape.rows),
        area_(shape.width * shape.height) {
    overwrite_residuals(layers_);
    buffers_ = plan_buffers(accesses_of(layers_), network.values, BufferReuse::any_width);
    common_.batch.width = shape.width;
    common_.batch.height = shape.height;
    common_.batch.boards = shape.rows;
    checked_offset(int64_t{rows_} * (area_ * network.plane_words + network.globals) * 4);
    int64_t floats = 0;
    for (size_t i = 0; i < network.results.size(); ++i) {
      const auto [channels, spatial] = network.results[i];
      const int64_t size =
          contains(shape.outputs, i) ? channels * rows_ * (spatial ? area_ : 1) : 0;
      common_.results.push_back({common_.result_floats, static_cast<int>(size)});
      common_.result_floats = checked_offset((floats += size) * kFloatBytes) / kFloatBytes;
    }
  }

  // With the number of boards in a block that should end the batch soonest.
  std::optional<Schedule> in_one_kernel() const {
    std::optional<Estimate> best;
    for (int boards = 1; boards <= std::min(rows_, kMaxBlockPoints / area_); ++boards) {
      std::optional<Estimate> estimate = with_block_of(boards);
      if (estimate && (!best || estimate->clocks < best->clocks)) best = std::move(estimate);
    }
    return best ? std::optional(best->schedule) : std::nullopt;
  }

  Schedule in_layers() const {
    Schedule schedule = common_;
    schedule.workspace_bytes = place_values(schedule, rows_, 0);
    schedule.batch.ring = kZeroBytes;
    for (Step& step : schedule.steps) {
      if (step.operation != Operation::convolution) {
        schedule.launches.push_back({small_step_blocks(step, rows_, area_, card_)});
        continue;
      }
      step.tiling = tile_in_grid(step, rows_ * area_, schedule.batch.width, card_);
      schedule.launches.push_back({blocks_in_grid(step, step.tiling, rows_ * area_),
                                   kZeroBytes + kRingStages * step.tiling.stage_bytes});
    }
    return schedule;
  }

 private:
  struct Estimate {
    Schedule schedule;
    int64_t clocks = 0;
  };

  std::optional<Estimate> with_block_of(int boards) const {
    Estimate estimate = {common_};
    Batch& batch = estimate.schedule.batch;
    batch.block_boards = boards;
    batch.step_count = static_cast<int>(layers_.size());
    const int values = round_up(kZeroBytes + batch.step_count * sizeof(Step), kBankBytes);
    batch.ring = place_values(estimate.schedule, boards, values);
    if (batch.ring > card_.shared_bytes) return std::nullopt;
    int stage_bytes = 0;
    for (Step& step : estimate.schedule.steps) {
      if (step.operation != Operation::convolution) continue;
      const auto choice = tile_in_block(step, boards * area_, card_.shared_bytes - batch.ring);
      if (!choice) return std::nullopt;
      step.tiling = choice->tiling;
      estimate.clocks += choice->clocks;
      stage_bytes = std::max(stage_bytes, step.tiling.stage_bytes);
    }
    const int turns = round_up(rows_, boards) / boards;
    const int blocks = std::min(turns, card_.multiprocessors);
    estimate.clocks *= round_up(turns, blocks) / blocks;
    estimate.schedule.launches = {{blocks, batch.ring + kRingStages * stage_bytes}};
    return estimate;
  }

  // Fills in the steps, with the values of this many boards from `start` on. Gives their end.
  int place_values(Schedule& schedule, int boards, int start) const {
    const int group_bytes = schedule.batch.group_bytes =
        round_up(checked_offset(int64_t{boards} * area_ * kPointBytes), kBankBytes);
    std::vector<int> places;
    for (const auto [channels, spatial] : buffers_.buffers) {
      places.push_back(start);
      const int64_t bytes =
          spatial ? channels / kGroupChannels * group_bytes : channels * boards * kFloatBytes;
      start = round_up(checked_offset(start + bytes), kBankBytes);
    }
    const auto place_of = [&](int value) {
      return value == kNoValue ? kAbsent : places[buffers_.buffer_of[value]];
    };
    for (const Layer& layer : layers_) {
      Step& step = schedule.steps.emplace_back(layer.step);
      step.input = place_of(layer.input);
      step.output = place_of(layer.output);
      step.residual = place_of(layer.residual);
      step.broadcast = place_of(layer.broadcast);
      step.result =
          layer.result == kAbsent ? kAbsent : schedule.results[layer.result].first * kFloatBytes;
    }
    return start;
  }

  std::vector<Layer> layers_;
  CardLimits card_;
  int rows_;
  int area_;
  BufferPlan buffers_;
  Schedule common_;
};

}  // namespace

Schedule schedule_batch(const Layers& network, BatchShape shape, const CardLimits& card,
                        bool one_kernel) {
  const Scheduler scheduler(network, shape, card);
  const std::optional<Schedule> whole = one_kernel ? scheduler.in_one_kernel() : std::nullopt;
  return whole ? *whole : scheduler.in_layers();
}

}  // namespace keima::cuda
