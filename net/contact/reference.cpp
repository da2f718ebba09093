#include "net/contact/reference.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/parallel.h"
#include "net/backend/cpu/cpu_backend.h"
#include "net/features/codec.h"

namespace keima {
namespace {

constexpr int kCheckedPositions = 4;

// From an opening to a full board with captures, and each with a komi of its own.
Position checked_position(Shape shape, int index) {
  Position position(shape, Rules(), 7.5F - 4 * static_cast<float>(index));
  Random random(index);
  std::vector<Move> moves;
  while (position.move_count() < shape.area() * (1 + 2 * index) / 8 + index) {
    position.legal_moves(moves);
    // The pass comes last.
    position.play(moves[random.below(std::max<int64_t>(std::ssize(moves) - 1, 1))]);
  }
  return position;
}

// The root mean square, in which each output counts the same. An output's own would not do, since
// a lone number may happen to be near zero while its rounding errors are not.
double typical_size(const std::vector<Inference>& answers) {
  double sum = 0;
  for (const Inference& answer : answers) {
    for (const std::vector<float>& output : answer.outputs) {
      for (const double value : output) sum += value * value / static_cast<double>(output.size());
    }
  }
  return std::sqrt(sum / static_cast<double>(answers.size() * answers.front().outputs.size()));
}

}  // namespace

CpuReference::CpuReference(const Model& model)
    : model_(model), cpu_(make_cpu_backend(model, Precision::fp32)) {}

const std::vector<Inference>& CpuReference::answers(Shape shape) {
  const std::pair key(shape.width, shape.height);
  if (answers_.contains(key)) return answers_.at(key);
  const Encoder& encoder = encoder_for(model_);
  std::vector<Inference> found(kCheckedPositions);
  run_parallel(kCheckedPositions, [&](int index, const std::atomic<bool>& /*failed*/) {
    Inference& answer = found[index];
    resize_rows(encoder, shape, 1, answer.input);
    encode_row(encoder, checked_position(shape, index), Symmetry(0, shape), 0, answer.input);
    cpu_->submit(answer);
    cpu_->wait(answer);
  });
  return answers_[key] = std::move(found);
}

CheckedBatch CpuReference::make_batch(Shape shape, int rows, bool with_ownership) {
  const std::vector<Inference>& known = answers(shape);
  CheckedBatch batch;
  InputRows& input = batch.inference.input = {shape.width, shape.height, rows, {}, {}};
  batch.inference.outputs.resize(model_.outputs.size());
  batch.inference.wanted = make_decoder(model_)->outputs(with_ownership);
  int64_t position = random_.below(kCheckedPositions);
  for (int row = 0; row < rows; ++row) {
    // Neighbours always differ.
    position = (position + 1 + random_.below(kCheckedPositions - 1)) % kCheckedPositions;
    batch.positions.push_back(static_cast<int>(position));
    const InputRows& one = known[position].input;
    input.planes.insert(input.planes.end(), one.planes.begin(), one.planes.end());
    input.globals.insert(input.globals.end(), one.globals.begin(), one.globals.end());
  }
  return batch;
}

Deviation CpuReference::deviation(const CheckedBatch& batch) {
  constexpr double kEndless = std::numeric_limits<double>::infinity();
  const Inference& given = batch.inference;
  const std::vector<Inference>& known = answers({given.input.width, given.input.height});
  const double unit = typical_size(known);
  Deviation worst;
  for (size_t output = 0; output < model_.outputs.size(); ++output) {
    if (!contains(given.wanted, output)) continue;
    const std::string& name = model_.outputs[output].name;
    const std::vector<float>& got = given.outputs[output];
    if (got.size() != batch.positions.size() * known.front().outputs[output].size())
      return {kEndless, name};
    float largest = 0;
    auto next = got.begin();
    for (const int position : batch.positions) {
      for (const float wanted : known[position].outputs[output]) {
        const float difference = std::abs(*next++ - wanted);
        if (!std::isfinite(difference)) return {kEndless, name};
        largest = std::max(largest, difference);
      }
    }
    if (largest / unit > worst.error) worst = {largest / unit, name};
  }
  return worst;
}

}  // namespace keima
