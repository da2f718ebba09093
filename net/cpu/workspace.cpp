#include "net/cpu/workspace.h"

#include <algorithm>
#include <utility>

namespace keima::cpu {
namespace {

// A group's activations share the second-level cache with one layer's weights.
constexpr size_t kGroupBytes = 384 << 10;
// Few tiles at a time keep the stages of a convolution in the caches. But all the weights are
// read for each such run, so a layer too large to stay in the second level takes more.
constexpr size_t kFewTiles = 18;
constexpr size_t kManyTiles = 54;
constexpr size_t kCachedWeights = 512 << 10;

template <typename Vector>
void grow(Vector& vector, size_t size) {
  if (vector.size() < size) vector.resize(size);
}

}  // namespace

void Workspace::prepare(const Plan& plan, const InputRows& input) {
  board_points_ = static_cast<size_t>(input.width) * input.height;
  tiling_.cover(input.width, input.height, 1);
  prepare_scratch(plan);

  size_t row_bytes = 0;
  for (const Value& buffer : plan.buffers) {
    row_bytes += points(buffer) * padded(buffer.channels) * sizeof(float);
  }
  const size_t most_rows =
      std::max(kGroupBytes / row_bytes, divide_up(scratch_.tiles, tiling_.tiles_per_board()));
  group_rows_ = divide_up(input.count, divide_up(input.count, most_rows));
  tiling_.cover(input.width, input.height, group_rows_);

  buffers_.resize(plan.buffers.size());
  starts_.clear();
  for (const Value& buffer : plan.buffers) {
    // One point comes before the start and is never written: it is the zeros off the board.
    const size_t channels = padded(buffer.channels);
    grow(buffers_[buffer.buffer], (1 + group_rows_ * points(buffer)) * channels);
    starts_.push_back(buffers_[buffer.buffer].data() + channels);
  }
}

void Workspace::prepare_scratch(const Plan& plan) {
  size_t channels = 0;
  for (const Step& step : plan.steps) {
    if (step.kernel != Kernel::winograd) continue;
    channels = std::max({channels, padded(step.input.channels), padded(step.output.channels)});
  }
  const size_t points = window_points(tiling_.side());
  scratch_.tiles = points * channels * channels <= kCachedWeights ? kFewTiles : kManyTiles;
  grow(scratch_.windows, scratch_.tiles * points * channels);
  grow(scratch_.pairs, scratch_.tiles * points * padded(channels / 2));
  grow(scratch_.units, scratch_.tiles * padded(points));
  grow(scratch_.products, scratch_.tiles * points * channels);
}

std::unique_ptr<Workspace> WorkspacePool::take() {
  const std::scoped_lock lock(mutex_);
  if (idle_.empty()) return std::make_unique<Workspace>();
  const auto own = std::ranges::find(idle_, std::this_thread::get_id(), &Idle::last_user);
  if (own != idle_.end()) std::swap(*own, idle_.back());
  std::unique_ptr<Workspace> workspace = std::move(idle_.back().workspace);
  idle_.pop_back();
  return workspace;
}

void WorkspacePool::give_back(std::unique_ptr<Workspace> workspace) {
  const std::scoped_lock lock(mutex_);
  idle_.push_back({std::this_thread::get_id(), std::move(workspace)});
}

}  // namespace keima::cpu
