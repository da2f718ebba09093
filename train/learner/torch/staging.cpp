#include "train/learner/torch/staging.h"

#include <algorithm>
#include <span>

#include "base/error.h"

namespace keima {
namespace {

at::Tensor send(const at::Tensor& host, at::Device device) {
  if (device.is_cpu()) return host.clone();
  // Torch keeps the pinned copy until the transfer is done.
  return host.pin_memory().to(device, host.scalar_type(), /*non_blocking=*/true);
}

// [rows, area + 1], or undefined if the batch has no symmetries.
at::Tensor source_points(const TrainingBatch& batch, at::Device device) {
  if (batch.symmetry_of_row.empty()) return {};
  const int64_t moves = batch.input.width * batch.input.height + 1;
  const at::Tensor table =
      borrow(batch.symmetries, {std::ssize(batch.symmetries) / moves, moves}, at::kInt);
  const at::Tensor choice = borrow(batch.symmetry_of_row, {batch.input.count}, at::kInt);
  return send(table, device).to(at::kLong).index_select(0, send(choice, device));
}

// Counted here, since reading them from a GPU would mean waiting for it.
std::vector<int64_t> points_before_rows(const InputRows& rows) {
  const size_t row_words = rows.planes.size() / rows.count;
  const int area = rows.width * rows.height;
  std::vector<int64_t> counts = {0};
  for (size_t row = 0; row < rows.count; ++row) {
    const auto first_words = std::span(rows.planes).subspan(row * row_words, area);
    counts.push_back(counts.back() + std::ranges::count_if(
                                         first_words, [](uint32_t word) { return word % 2 == 1; }));
  }
  return counts;
}

}  // namespace

DeviceBatch DeviceBatch::slice(int first_row, int count) const {
  const auto cut = [&](at::Tensor& tensor) {
    if (tensor.defined()) tensor = tensor.narrow(0, first_row, count);
  };
  DeviceBatch part;
  part.input = input;
  part.targets = targets;
  cut(part.input.planes);
  cut(part.input.globals);
  cut(part.input.mask);
  for (const Head& head : all_heads()) {
    cut(part.targets[head].values);
    cut(part.targets[head].known);
  }
  if (input.board_points.defined()) {
    part.input.board_points =
        input.board_points.slice(0, points_before[first_row], points_before[first_row + count])
            .sub(first_row * input.planes.size(2) * input.planes.size(3));
  }
  return part;
}

DeviceBatch stage_batch(const TrainingBatch& batch, const Graph& graph, at::Device device) {
  const InputRows& rows = batch.input;
  if (rows.count < 1) throw Error("a training batch needs at least one row");
  const int64_t area = rows.width * rows.height;
  const at::Tensor sources = source_points(batch, device);
  const auto apply_symmetry = [&](const at::Tensor& x) {
    return sources.defined() ? x.gather(1, sources.narrow(1, 0, x.size(1))) : x;
  };
  const auto floats = [&](const std::vector<float>& values, int64_t width) {
    return send(borrow(values, {rows.count, width}, at::kFloat), device);
  };

  at::Tensor words =
      send(borrow(rows.planes, {rows.count, graph.word_count(), area}, at::kInt), device);
  if (sources.defined())
    words = words.gather(2, sources.narrow(1, 0, area).unsqueeze(1).expand_as(words));
  DeviceBatch staged;
  staged.input = graph.expand(words.view({rows.count, -1, rows.height, rows.width}),
                              floats(rows.globals, graph.global_count()), batch.padded);
  if (batch.padded) staged.points_before = points_before_rows(rows);
  for (const Head& head : all_heads()) {
    const HeadTargets& from = batch.targets[head];
    DeviceTargets& to = staged.targets[head];
    if (from.values.empty()) continue;
    to.values = floats(from.values, static_cast<int64_t>(head.size(area)));
    if (head.is_spatial()) to.values = apply_symmetry(to.values);
    if (!from.known.empty()) to.known = floats(from.known, 1);
  }
  return staged;
}

}  // namespace keima
