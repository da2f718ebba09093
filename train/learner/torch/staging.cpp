#include "train/learner/torch/staging.h"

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

}  // namespace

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
