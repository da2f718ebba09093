#pragma once

#include <cstdint>
#include <vector>

#include "net/backend.h"
#include "net/cpu/layout.h"
#include "net/model.h"

namespace keima::cpu {

// Where a value is kept: [rows, points, padded(channels)], and a vector has one point.
struct Value {
  int buffer = -1;
  size_t channels = 0;
  bool spatial = false;

  bool exists() const { return buffer >= 0; }
};

enum class Kernel : uint8_t {
  planes,
  globals,
  pool,
  // These three end with an epilogue: they add a bias, a broadcast and a residual, then rectify.
  winograd,  // A 3x3 convolution.
  dense,     // A 1x1 convolution or a linear layer.
  scale,     // A factor for each channel. It carries whatever could not be fused into the others.
};

// One pass over the activations, which does the work of one node or several.
struct Step {
  Kernel kernel = Kernel::scale;
  Value input;
  Value output;
  Floats weights;                         // A dense step's matrix, or a scale step's factors.
  Tensor filters;                         // A winograd step's, as in the Model.
  Precision precision = Precision::fp32;  // Of a winograd step's products.

  Floats bias;
  Value broadcast;
  Value residual;
  bool relu = false;
};

struct Plan {
  std::vector<Step> steps;
  std::vector<Value> buffers;  // The widest value that each one holds.
  std::vector<Value> outputs;
};

// Folds, equalises and fuses a valid model, and shares buffers between values that never meet.
Plan make_plan(const Model& model, Precision precision);

}  // namespace keima::cpu
