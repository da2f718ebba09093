#include "train/learner/cpu/program.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <ranges>
#include <stdexcept>
#include <utility>

#include "net/backend/cpu/layout.h"
#include "net/graph/fused_graph.h"

namespace keima::cpu {
namespace {

Task task_of(StepKind kind) {
  switch (kind) {
    case StepKind::planes:
      return Task::planes;
    case StepKind::globals:
      return Task::globals;
    case StepKind::pool:
      return Task::pool;
    case StepKind::input_convolution:
      return Task::input_convolution;
    case StepKind::convolution:
      return Task::convolve;
    case StepKind::dense:
      return Task::dense;
    case StepKind::norm:
      return Task::normalise;
    case StepKind::copy:
      return Task::copy;
    default:
      throw std::logic_error("a step has no backward pass");
  }
}

Instruction forward_instruction(const FusedStep& step) {
  return {.task = task_of(step.kind),
          .node = step.node,
          .relu = step.activation == Activation::relu,
          .input = step.inputs.empty() ? kNoValue : step.inputs[0],
          .broadcast = step.broadcast,
          .residual = step.residual,
          .output = step.output};
}

// Writes a Program in which each value has a buffer of its own. A node's has the node's index.
class Writer {
 public:
  explicit Writer(const FusedGraph& graph)
      : graph_(graph), gradients_(graph.shapes.size(), kNoValue) {
    for (const auto& [channels, spatial] : graph.shapes)
      program_.buffers.push_back({padded(channels), spatial});
  }

  Program write() {
    std::vector<Instruction> steps;
    std::ranges::transform(graph_.steps, std::back_inserter(steps), forward_instruction);
    for (const Instruction& step : steps) {
      if (step.task == Task::normalise)
        emit({.task = Task::measure, .node = step.node, .input = step.input});
      emit(step);
    }
    emit({.task = Task::losses});
    program_.forward_end = program_.instructions.size();
    for (const int output : graph_.outputs) {
      program_.outputs.push_back(output);
      program_.output_gradients.push_back(like(output));
      add_gradient(output, program_.output_gradients.back());
    }
    for (const Instruction& step : steps | std::views::reverse) {
      if (gradients_[step.output] != kNoValue && step.task > Task::globals) differentiate(step);
    }
    return std::move(program_);
  }

 private:
  void emit(const Instruction& instruction) { program_.instructions.push_back(instruction); }

  int like(int value, bool keeps_points = true) {
    ValueShape buffer = program_.buffers[value];
    buffer.spatial &= keeps_points;
    program_.buffers.push_back(buffer);
    return static_cast<int>(program_.buffers.size()) - 1;
  }

  // Emits an instruction that adds to the node's gradient.
  void emit_towards(int node, Instruction instruction) {
    instruction.residual = gradients_[node];
    instruction.output = gradients_[node] = like(node);
    emit(instruction);
  }

  void add_gradient(int node, int gradient) {
    if (gradients_[node] == kNoValue) {
      gradients_[node] = gradient;
    } else {
      emit_towards(node, {.input = gradient});
    }
  }

  int receive(const Instruction& step) {
    Instruction receipt{.task = Task::receive, .node = step.node, .input = gradients_[step.output]};
    if (step.task == Task::normalise) receipt.forward = step.input;
    if (step.relu) {
      receipt.mask = step.output;
      receipt.output = like(step.output);
    }
    receipt.sums = like(step.output, /*keeps_points=*/false);
    emit(receipt);
    const int gradient = step.relu ? receipt.output : receipt.input;
    if (step.broadcast != kNoValue) add_gradient(step.broadcast, receipt.sums);
    if (step.residual != kNoValue) add_gradient(step.residual, gradient);
    return gradient;
  }

  void differentiate(const Instruction& step) {
    const int gradient = step.task == Task::pool ? gradients_[step.output] : receive(step);
    const auto back = [&](Task task) {
      return Instruction{.task = task, .node = step.node, .input = gradient, .forward = step.input};
    };
    if (step.task == Task::input_convolution) emit(back(Task::back_input_convolution));
    if (step.task == Task::convolve) emit_towards(step.input, back(Task::back_convolve));
    if (step.task == Task::dense) emit_towards(step.input, back(Task::back_dense));
    if (step.task == Task::normalise) emit_towards(step.input, back(Task::back_normalise));
    if (step.task == Task::pool) emit_towards(step.input, back(Task::back_pool));
    if (step.task == Task::copy) add_gradient(step.input, gradient);
  }

  const FusedGraph& graph_;
  Program program_;
  std::vector<int> gradients_;  // The value that holds each node's so far.
};

struct Operands {
  std::vector<int*> read;
  std::vector<int*> written;
};

Operands operands_of(Program& program, Instruction& instruction) {
  Operands operands = {{&instruction.input, &instruction.broadcast, &instruction.residual,
                        &instruction.forward, &instruction.mask},
                       {&instruction.output, &instruction.sums}};
  if (instruction.task == Task::losses) {
    for (int& output : program.outputs) operands.read.push_back(&output);
    for (int& gradient : program.output_gradients) operands.written.push_back(&gradient);
  }
  for (auto* list : {&operands.read, &operands.written})
    std::erase_if(*list, [](const int* value) { return *value == kNoValue; });
  return operands;
}

ValueAccess access_of(Program& program, Instruction& instruction) {
  const Operands operands = operands_of(program, instruction);
  ValueAccess access;
  for (const int* value : operands.read) access.reads.push_back(*value);
  for (const int* value : operands.written) access.writes.push_back(*value);
  access.in_place =
      instruction.task == Task::back_normalise ||
      (instruction.task == Task::receive && program.buffers[instruction.input].spatial);
  return access;
}

// Replaces each value by the buffer that holds it.
void share_buffers(Program& program) {
  std::vector<ValueAccess> accesses;
  accesses.reserve(program.instructions.size());
  for (Instruction& instruction : program.instructions)
    accesses.push_back(access_of(program, instruction));
  BufferPlan plan = plan_buffers(accesses, program.buffers, BufferReuse::same_width);
  program.buffers = std::move(plan.buffers);
  for (Instruction& instruction : program.instructions) {
    const Operands operands = operands_of(program, instruction);
    for (const auto& list : {operands.read, operands.written}) {
      for (int* value : list) *value = plan.buffer_of[*value];
    }
  }
}

}  // namespace

bool has_backward_pass(const Node& node) {
  constexpr std::array kOps = {Op::planes, Op::globals, Op::conv,   Op::norm,     Op::relu,
                               Op::add,    Op::pool,    Op::linear, Op::broadcast};
  return std::ranges::count(kOps, node.op) > 0;
}

Program make_program(const Model& model) {
  const FusedGraph graph = fuse(model);
  Program program = Writer(graph).write();
  share_buffers(program);
  return program;
}

}  // namespace keima::cpu
