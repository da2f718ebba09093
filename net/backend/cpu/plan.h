#pragma once

#include <cstdint>
#include <vector>

#include "net/backend/backend.h"
#include "net/backend/cpu/weights.h"
#include "net/graph/fused_graph.h"
#include "net/graph/model.h"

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
  rotate,
  attention,
  // The rest add a bias, and then do a FusedStep's epilogue.
  input_convolution,  // A 3x3 or 5x5 convolution of the input planes.
  winograd,           // Any other 3x3 convolution.
  dense,              // A 1x1 convolution or a linear layer.
  project,            // The same with one output.
  rms_norm,
  scale,  // A factor for each channel. It carries whatever could not be fused into the others.
};

// A FusedStep with its kernel, its packed weights and its buffers.
struct Step {
  Kernel kernel = Kernel::scale;
  Op op = Op::planes;                     // For the kind of a pool or an RMS norm.
  Precision precision = Precision::fp32;  // Of its products.
  Value input;
  Value keys;
  Value values;
  Value output;
  Floats weights;  // One for each channel, or a rotation's table.
  InputFilters input_filters;
  Tensor filters;  // A winograd step's, as in the Model.
  Matrices matrix;
  bool input_is_quantised = false;  // By the last dense step in int16.
  AttentionShape attention;
  float epsilon = 0;

  Floats bias;
  Value broadcast;
  Value residual;
  Activation activation = Activation::none;
  Value multiplier;
};

struct Plan {
  std::vector<Step> steps;
  std::vector<Value> buffers;  // The widest value that each one holds.
  std::vector<Value> outputs;
};

// The most channels, padded, that such a step takes or gives.
size_t widest_winograd(const Plan& plan);

// Folds, equalises and fuses a valid model, and then packs each step's weights for its kernel.
Plan make_plan(const Model& model, Precision precision);

}  // namespace keima::cpu
