#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "net/backend/cuda/kernels/program.h"
#include "net/graph/liveness.h"
#include "net/graph/model.h"

namespace keima::cuda {

constexpr int round_up(int value, int unit) { return (value + unit - 1) / unit * unit; }

// A Step before its values have places and it has a tiling. Those depend on the batch.
struct Layer {
  Step step;
  int input = kNoValue;
  int output = kNoValue;
  int residual = kNoValue;
  int broadcast = kNoValue;
  int result = kAbsent;  // Which of the Model's outputs it gives.
};

// A network as the kernels run it, on any board.
struct Layers {
  std::vector<Layer> layers;
  std::vector<ValueShape> values;   // With padded channels.
  std::vector<ValueShape> results;  // The Model's outputs.
  int plane_words = 0;
  int globals = 0;
  std::vector<std::byte> weights;
};

// Says why the kernels cannot run a valid model, or gives "" if they can.
std::string why_kernels_cannot_run(const Model& model);
// Throws an Error if they cannot.
Layers lower(const Model& model);

}  // namespace keima::cuda
