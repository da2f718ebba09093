#include "net/backend/cpu/workspace.h"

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
// Two boards of 19x19. One is as fast on a quiet machine, but slower by a seventh when other
// programs push the weights out of the third level.
constexpr size_t kLargestTiles = 32;
constexpr size_t kCachedWeights = 512 << 10;

static_assert(kManyTiles <= kLongestRun);

void make_room(Matrices& matrices, size_t size, size_t scales) {
  grow(matrices.values, size);
  grow(matrices.pairs, size / 2);
  grow(matrices.scales, scales);
}

size_t tiles_at_once(size_t side, size_t channels) {
  if (side == kLargestTile) return kLargestTiles;
  return window_points(side) * channels * channels <= kCachedWeights ? kFewTiles : kManyTiles;
}

}  // namespace

size_t largest_group(const Plan& plan, int width, int height) {
  size_t row_bytes = 0;
  for (const Value& buffer : plan.buffers) {
    row_bytes += (buffer.spatial ? width * height : 1) * padded(buffer.channels) * sizeof(float);
  }
  const int side = best_tile_side(width, height, widest_winograd(plan));
  const size_t tiles = tiles_at_once(side, widest_winograd(plan));
  return std::max(kGroupBytes / row_bytes, divide_up(tiles, tile_count(width, height, side)));
}

void Workspace::prepare(const Plan& plan, const InputRows& input) {
  const bool shape_has_changed = width_ != input.width || board_points_ != width_ * input.height;
  width_ = input.width;
  board_points_ = width_ * input.height;
  const size_t most_rows = largest_group(plan, input.width, input.height);
  group_rows_ = divide_up(input.count, divide_up(input.count, most_rows));
  tiling_.cover(input.width, input.height,
                best_tile_side(input.width, input.height, widest_winograd(plan)), group_rows_);
  prepare_winograd(plan, shape_has_changed);
  for (const Step& step : plan.steps) {
    if (step.kernel == Kernel::attention) prepare_attention(step.attention);
    if (step.kernel != Kernel::dense || step.precision != Precision::int16) continue;
    grow(quantised_points_.pairs, group_rows_ * board_points_ * padded(step.input.channels) / 2);
    grow(quantised_points_.scales, group_rows_ * board_points_);
  }

  buffers_.resize(plan.buffers.size());
  starts_.clear();
  for (const Value& buffer : plan.buffers) {
    // One point comes before the start and is never written: it is the zeros off the board.
    const size_t channels = padded(buffer.channels);
    grow(buffers_[buffer.buffer], (1 + group_rows_ * points(buffer)) * channels);
    starts_.push_back(buffers_[buffer.buffer].data() + channels);
  }
}

void Workspace::prepare_attention(const AttentionShape& shape) {
  const size_t places = padded(board_points_) + kBlock;  // Wide vectors pad it further.
  make_room(attention_.slice, places * padded(std::max(shape.key_width, shape.value_width)), 0);
  make_room(attention_.keys, places * padded(shape.key_width), places);
  make_room(attention_.values, places * padded(shape.value_width), padded(shape.value_width));
  make_room(attention_.scores, kQueriesAtOnce * places, kQueriesAtOnce);
}

void Workspace::prepare_winograd(const Plan& plan, bool shape_has_changed) {
  const size_t channels = widest_winograd(plan);
  const size_t points = window_points(tiling_.side());
  scratch_.tiles = tiles_at_once(tiling_.side(), channels);
  grow(scratch_.windows, scratch_.tiles * points * channels);
  grow(scratch_.pairs, scratch_.tiles * points * padded(channels / 2));
  grow(scratch_.scales, scratch_.tiles * padded(points));
  grow(scratch_.products, scratch_.tiles * points * channels);
  if (!has_integer_transforms(tiling_.side(), Precision::int16)) return;

  grow(scratch_.sums, scratch_.tiles * points * channels);
  QuantisedBoards& boards = scratch_.boards;
  const auto with_border = [&](size_t length) { return divide_up(length, 3) * 3 + 2; };
  boards.line_stride = with_border(width_) * kBlock;
  boards.board_stride = with_border(board_points_ / width_) * boards.line_stride;
  grow(boards.scales, group_rows_);
  boards.block_stride = boards.scales.size() * boards.board_stride;
  if (shape_has_changed) boards.pairs.clear();  // The borders move.
  grow(boards.pairs, divide_up(channels / 2, kBlock) * boards.block_stride);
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
