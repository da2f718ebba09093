#include "train/learner/trial_step.h"

#include <algorithm>

#include "net/backend/packed_planes.h"

namespace keima {

TrainingBatch trial_batch(const Model& network, std::span<const Shape> shapes, int rows) {
  Shape board = shapes.front();
  for (const Shape shape : shapes)
    board = {std::max(board.width, shape.width), std::max(board.height, shape.height)};
  const size_t area = board.area();
  const size_t count = rows;

  TrainingBatch batch;
  // Plane 0 marks the points that are on the board.
  batch.input = {
      board.width, board.height, rows,
      std::vector<uint32_t>(count * plane_words(network.input_channels(Op::planes)) * area, 1),
      std::vector<float>(count * network.input_channels(Op::globals))};
  // Masking the smaller boards takes further copies of each layer's values.
  batch.padded = std::ranges::count(shapes, board) < std::ssize(shapes);
  for (const Head& head : all_heads()) {
    if (network.has_output(head.name)) batch.targets[head].values.resize(count * head.size(area));
  }
  return batch;
}

}  // namespace keima
