#pragma once

#include <cstdint>
#include <vector>

#include "net/graph/liveness.h"
#include "net/graph/model.h"

namespace keima::cpu {

enum class Task : uint8_t {
  planes,
  globals,
  pool,
  // These five add a bias, a broadcast and a residual, and may end with a ReLU.
  input_convolution,
  convolve,
  dense,
  normalise,
  copy,
  measure,  // Adds a normalisation's input, and its squares, to that node's totals.
  losses,
  // The rest take a gradient as `input`. Those that give another add `residual` to it.
  // This one zeros the gradient where `mask` is zero, and writes each board's sum to `sums`. It
  // adds those to the bias's gradient, or to a normalisation's totals with the products with
  // `forward`.
  receive,
  back_input_convolution,
  back_convolve,
  back_dense,
  back_normalise,
  back_pool,
};

// One pass over the values of a few boards. The operands are places in Program::buffers.
struct Instruction {
  Task task = Task::copy;
  int node = kNoValue;  // The one whose tensors it uses.
  bool relu = false;
  int input = kNoValue;
  int broadcast = kNoValue;
  int residual = kNoValue;
  int forward = kNoValue;  // The node's input.
  int mask = kNoValue;
  int output = kNoValue;
  int sums = kNoValue;

  // It needs totals over the whole batch, so every board must have come this far.
  bool starts_phase() const { return task == Task::normalise || task == Task::back_normalise; }
};

// A network's forward pass, its losses and its backward pass, in order.
struct Program {
  std::vector<Instruction> instructions;
  size_t forward_end = 0;           // Just after the losses.
  std::vector<ValueShape> buffers;  // Their channels are padded.
  // For each of the Model's outputs: what the losses read, and where they put its gradient.
  std::vector<int> outputs;
  std::vector<int> output_gradients;
};

bool has_backward_pass(const Node& node);
// Each node must have one.
Program make_program(const Model& model);

}  // namespace keima::cpu
