#include "train/learner/cpu/program.h"

#include <algorithm>
#include <array>
#include <map>
#include <ranges>
#include <utility>

#include "net/backend/cpu/layout.h"
#include "net/graph/folding.h"

namespace keima::cpu {
namespace {

Task task_of(const Model& model, const Node& node) {
  if (node.op == Op::planes) return Task::planes;
  if (node.op == Op::globals) return Task::globals;
  if (node.op == Op::pool) return Task::pool;
  if (node.op == Op::norm) return Task::normalise;
  if (node.op == Op::linear || node.kernel == 1) return Task::dense;
  return model.nodes[node.inputs[0]].op == Op::planes ? Task::stencil : Task::convolve;
}

// By the node whose value each gives. A layer takes on the additions and the ReLU that follow it.
std::map<int, Instruction> fuse(const Model& model) {
  std::vector<int> uses = count_uses(model);
  std::map<int, Instruction> steps;
  const auto extend = [&](int node, int Instruction::* operand) {
    const Instruction& step = steps.at(node);
    const bool has_room = uses[node] == 1 && step.task >= Task::stencil && !step.relu &&
                          (operand == nullptr || step.*operand == kNone);
    return has_room ? steps.extract(node).mapped() : Instruction{.input = node};
  };
  for (int index = 0; index < model.nodes.size(); ++index) {
    const Node& node = model.nodes[index];
    Instruction step;
    if (node.op == Op::relu) {
      step = extend(node.inputs[0], nullptr);
      step.relu = true;
    } else if (node.op == Op::add || node.op == Op::broadcast) {
      const auto operand = node.op == Op::add ? &Instruction::residual : &Instruction::broadcast;
      step = extend(node.inputs[0], operand);
      step.*operand = node.inputs[1];
    } else {
      step = {.task = task_of(model, node), .node = index};
      if (step.task == Task::stencil) {
        --uses[node.inputs[0]];  // It reads the bits.
      } else if (!node.inputs.empty()) {
        step.input = node.inputs[0];
      }
    }
    step.output = index;
    steps[index] = step;
  }
  std::erase_if(steps, [&](const auto& entry) {
    return entry.second.task == Task::planes && uses[entry.first] == 0;
  });
  return steps;
}

// Writes a Program in which each value has a buffer of its own. A node's has the node's index.
class Writer {
 public:
  explicit Writer(const Model& model) : model_(model), gradients_(model.nodes.size(), kNone) {
    for (int node = 0; node < model.nodes.size(); ++node)
      program_.buffers.push_back({padded(model.nodes[node].channels), model.is_spatial(node)});
  }

  Program write() {
    const std::map<int, Instruction> steps = fuse(model_);
    for (const Instruction& step : steps | std::views::values) {
      if (step.task == Task::normalise)
        emit({.task = Task::measure, .node = step.node, .input = step.input});
      emit(step);
    }
    emit({.task = Task::losses});
    program_.forward_end = program_.instructions.size();
    for (const Output& output : model_.outputs) {
      program_.outputs.push_back(output.node);
      program_.output_gradients.push_back(like(output.node));
      add_gradient(output.node, program_.output_gradients.back());
    }
    for (const Instruction& step : steps | std::views::values | std::views::reverse) {
      if (gradients_[step.output] != kNone && step.task > Task::globals) differentiate(step);
    }
    return std::move(program_);
  }

 private:
  void emit(const Instruction& instruction) { program_.instructions.push_back(instruction); }

  int like(int value, bool keeps_points = true) {
    Buffer buffer = program_.buffers[value];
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
    if (gradients_[node] == kNone) {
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
    if (step.broadcast != kNone) add_gradient(step.broadcast, receipt.sums);
    if (step.residual != kNone) add_gradient(step.residual, gradient);
    return gradient;
  }

  void differentiate(const Instruction& step) {
    const int gradient = step.task == Task::pool ? gradients_[step.output] : receive(step);
    const auto back = [&](Task task) {
      return Instruction{.task = task, .node = step.node, .input = gradient, .forward = step.input};
    };
    if (step.task == Task::stencil) emit(back(Task::back_stencil));
    if (step.task == Task::convolve) emit_towards(step.input, back(Task::back_convolve));
    if (step.task == Task::dense) emit_towards(step.input, back(Task::back_dense));
    if (step.task == Task::normalise) emit_towards(step.input, back(Task::back_normalise));
    if (step.task == Task::pool) emit_towards(step.input, back(Task::back_pool));
    if (step.task == Task::copy) add_gradient(step.input, gradient);
  }

  const Model& model_;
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
    std::erase_if(*list, [](const int* value) { return *value == kNone; });
  return operands;
}

// Gives each value the buffer that was vacated last, whose memory is the likeliest to be cached.
void share_buffers(Program& program) {
  const std::vector<Buffer> values = std::exchange(program.buffers, {});
  std::vector<const Instruction*> last_user(values.size());
  for (Instruction& instruction : program.instructions) {
    const Operands operands = operands_of(program, instruction);
    for (const auto& list : {operands.read, operands.written}) {
      for (const int* value : list) last_user[*value] = &instruction;
    }
  }

  std::vector<int> buffer_of(values.size());
  std::map<std::pair<size_t, bool>, std::vector<int>> vacant;
  const auto vacant_for = [&](int value) -> auto& {
    return vacant[{values[value].channels, values[value].spatial}];
  };
  for (Instruction& instruction : program.instructions) {
    const Operands operands = operands_of(program, instruction);
    const auto vacate = [&](const std::vector<int*>& list) {
      for (const int* value : list) {
        if (last_user[*value] != &instruction) continue;
        last_user[*value] = nullptr;
        vacant_for(*value).push_back(buffer_of[*value]);
      }
    };
    const bool works_in_place =
        instruction.task == Task::back_normalise ||
        (instruction.task == Task::receive && values[instruction.input].spatial);
    if (works_in_place) vacate(operands.read);
    for (const int* value : operands.written) {
      std::vector<int>& choice = vacant_for(*value);
      if (choice.empty()) {
        choice.push_back(static_cast<int>(program.buffers.size()));
        program.buffers.push_back(values[*value]);
      }
      buffer_of[*value] = choice.back();
      choice.pop_back();
    }
    vacate(operands.read);
    vacate(operands.written);
    for (const auto& list : {operands.read, operands.written}) {
      for (int* value : list) *value = buffer_of[*value];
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
  Program program = Writer(model).write();
  share_buffers(program);
  return program;
}

}  // namespace keima::cpu
