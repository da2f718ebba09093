#pragma once

#include <cstdint>
#include <vector>

#include "net/graph/liveness.h"
#include "net/graph/model.h"

namespace keima {

enum class StepKind : uint8_t {
  planes,  // Unpacks the planes. It is left out if only input convolutions read them.
  globals,
  pool,
  rotate,
  attention,
  // The rest end with an epilogue.
  input_convolution,  // A 3x3 or 5x5 convolution that reads the packed planes, and has no `inputs`.
  convolution,        // Any other 3x3 convolution.
  dense,              // A 1x1 convolution or a linear layer.
  norm,
  rms_norm,
  copy,  // It has no node, and carries an epilogue that no other step could take.
};

constexpr bool has_epilogue(StepKind kind) { return kind >= StepKind::input_convolution; }

enum class Activation : uint8_t { none, relu, mish, silu };

// One pass over the activations: a node's operation, and then the pointwise nodes that follow it.
// Each value is numbered as the Model's node that gives it.
struct FusedStep {
  StepKind kind = StepKind::copy;
  int node = kNoValue;  // The node whose operation and tensors it uses.
  std::vector<int> inputs = {};

  // The epilogue does these in order, after the node's own bias.
  int broadcast = kNoValue;  // Adds this vector at every point.
  int residual = kNoValue;   // Adds this value.
  Activation activation = Activation::none;
  int multiplier = kNoValue;  // Multiplies by this value.

  int output = kNoValue;

  bool operator==(const FusedStep&) const = default;
};

// What every back end and learner runs.
struct FusedGraph {
  std::vector<FusedStep> steps;    // In an order in which they can run.
  std::vector<int> outputs;        // The value of each of the Model's outputs.
  std::vector<ValueShape> shapes;  // By value.

  // One for each step, and then one that reads the outputs, so that those stay alive.
  std::vector<ValueAccess> accesses() const;
};

// Fuses a valid model. A value is fused away only if nothing else reads it. For inference, call
// fold_normalisation first.
FusedGraph fuse(const Model& model);

}  // namespace keima
