#include "train/learner/cpu/batch.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <span>
#include <tuple>
#include <utility>

#include "net/backend/cpu/layout.h"
#include "net/backend/cpu/tiling.h"
#include "net/backend/packed_planes.h"

namespace keima::cpu {
namespace {

// More would leave the second-level cache, and fewer would fetch the weights too often.
constexpr size_t kWindowPointsOfAChunk = 1200;
static_assert(kWindowPointsOfAChunk / window_points(kSmallestTile) <= kLongestRun);

void check_sizes(const TrainingBatch& batch, const Model& model) {
  const InputRows& input = batch.input;
  if (input.count < 1) throw Error("a training batch needs at least one row");
  const auto check = [&](const auto& values, size_t each, bool is_optional = false) {
    if (values.size() == input.count * each || (is_optional && values.empty())) return;
    throw Error("a batch holds {} values where its shape needs {}", values.size(),
                input.count * each);
  };
  const size_t area = input.width * input.height;
  check(input.planes, plane_words(model.input_channels(Op::planes)) * area);
  check(input.globals, model.input_channels(Op::globals));
  for (const Head& head : all_heads()) {
    check(batch.targets[head].values, head.size(area), true);
    check(batch.targets[head].known, 1, true);
  }
  check(batch.symmetry_of_row, 1, true);
}

std::pair<int, int> shape_of(const TrainingBatch& batch, size_t row) {
  const InputRows& input = batch.input;
  if (!batch.padded) return {input.width, input.height};
  const uint32_t* planes = &input.planes[row * (input.planes.size() / input.count)];
  int width = 1;
  int height = 1;
  while (width < input.width && (planes[width] & 1) != 0) ++width;
  while (height < input.height && (planes[height * input.width] & 1) != 0) ++height;
  return {width, height};
}

// The place in the batch's row for each of the chunk's points, and then for the pass.
void find_sources(const TrainingBatch& batch, size_t row, const Chunk& chunk,
                  std::vector<int32_t>& sources) {
  const int width = batch.input.width;
  const int area = width * batch.input.height;
  sources.resize(chunk.area() + 1);
  for (int y = 0; y < chunk.height; ++y)
    std::iota(&sources[y * chunk.width], &sources[(y + 1) * chunk.width], y * width);
  sources.back() = area;
  if (batch.symmetry_of_row.empty()) return;
  const int32_t* symmetry = &batch.symmetries[batch.symmetry_of_row[row] * (area + 1)];
  for (int32_t& source : sources) source = symmetry[source];
}

void append_row(const TrainingBatch& batch, size_t row, std::span<const int32_t> sources,
                Chunk& chunk) {
  const auto own = [&](const auto& all) {
    const size_t each = all.size() / batch.input.count;
    return std::span(all).subspan(row * each, each);
  };
  const auto gather = [&](auto& to, const auto& from, size_t count) {
    const size_t start = to.size();
    to.resize(start + count);
    for (size_t i = 0; i < count; ++i) to[start + i] = from[sources[i]];
  };
  const auto copy = [&](std::vector<float>& to, const std::vector<float>& all) {
    to.insert(to.end(), own(all).begin(), own(all).end());
  };
  const std::span planes = own(batch.input.planes);
  for (size_t first = 0; first < planes.size(); first += batch.input.width * batch.input.height)
    gather(chunk.planes, planes.subspan(first), chunk.area());
  copy(chunk.globals, batch.input.globals);
  for (const Head& head : all_heads()) {
    const HeadTargets& from = batch.targets[head];
    HeadTargets& to = chunk.targets[head];
    if (from.values.empty()) continue;
    if (head.is_spatial()) {
      gather(to.values, own(from.values), head.size(chunk.area()));
    } else {
      copy(to.values, from.values);
    }
    copy(to.known, from.known);
  }
  ++chunk.rows;
}

}  // namespace

CpuBatch cut_into_chunks(const TrainingBatch& batch, const Model& model, size_t channels,
                         size_t threads) {
  check_sizes(batch, model);
  std::map<std::pair<int, int>, std::vector<size_t>> rows_by_shape;
  for (size_t row = 0; row < batch.input.count; ++row)
    rows_by_shape[shape_of(batch, row)].push_back(row);

  CpuBatch result;
  result.rows = batch.input.count;
  std::vector<int32_t> sources;
  for (const auto& [shape, rows] : rows_by_shape) {
    Chunk empty;
    std::tie(empty.width, empty.height) = shape;
    // Products cost twice as much as in int16, so large tiles pay at half the width.
    empty.tile_side = best_tile_side(empty.width, empty.height, 2 * channels);
    const size_t window_size =
        tile_count(empty.width, empty.height, empty.tile_side) * window_points(empty.tile_side);
    const size_t most = std::max<size_t>(kWindowPointsOfAChunk / window_size, 1);
    const size_t count = divide_up(rows.size(), most * threads) * threads;
    for (size_t i = 0; i < rows.size(); ++i) {
      if (i * count % rows.size() < count) result.chunks.push_back(empty);
      find_sources(batch, rows[i], empty, sources);
      append_row(batch, rows[i], sources, result.chunks.back());
    }
    result.points += rows.size() * empty.area();
  }
  return result;
}

}  // namespace keima::cpu
