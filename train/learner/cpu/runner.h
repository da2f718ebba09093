#pragma once

#include <array>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "train/learner/cpu/gradient_kernels.h"
#include "train/learner/cpu/layer_weights.h"
#include "train/learner/cpu/objective.h"
#include "train/learner/cpu/program.h"

namespace keima::cpu {

// What a node's instructions read in one step, beside its parameters.
struct Layer {
  LayerWeights weights;
  // These are for a normalisation, by channel.
  Floats factors;
  Floats offsets;
  Floats slopes;  // As GradientKernels::back_normalise takes them.
};

// What all Runners share. None of it changes during a phase.
struct Network {
  const Model& model;
  const Parameters& parameters;
  Program program;
  Objective objective;
  const Kernels& kernels;
  const GradientKernels& gradient_kernels;
  std::vector<Layer> layers;      // By node.
  const float* values = nullptr;  // Of the parameters.
};

// Takes one thread's share of a batch through a Program, and keeps its values between phases.
class Runner {
 public:
  explicit Runner(const Network& network);

  // The chunks must last until the step is over.
  void start(std::span<const Chunk> chunks, size_t batch_rows);
  // Each chunk goes through all the instructions before the next one starts, and so stays cached.
  void run(std::span<const Instruction> instructions);

  const Losses& losses() const { return losses_; }
  // Of the last `measure` or `receive` of a normalisation: the sums, and then the sums of products.
  // Whoever takes them must leave zeros, here and in the gradients.
  std::vector<double>& totals() { return totals_; }
  Floats& gradients() { return gradients_; }

 private:
  using Shape = std::pair<int, int>;

  void enter(const Chunk& chunk, float* memory);
  size_t memory_for(const Chunk& chunk) const;
  float* data(int buffer) const { return buffer == kNoValue ? nullptr : starts_[buffer]; }
  KernelArgs args_of(const Instruction& instruction) const;
  void execute(const Instruction& instruction, size_t& convolutions);
  void forward(const Instruction& instruction, KernelArgs args);
  void convolve(const KernelArgs& args, int input, const Matrices& filters);
  void back_convolve(const Instruction& instruction, const KernelArgs& args, size_t ordinal);
  void sum_boards(const Instruction& instruction, const KernelArgs& args);
  void find_losses();

  // For one convolution of a phase and one side of tile.
  struct WindowGradient {
    const Parameter* weight = nullptr;  // Null while it holds only zeros.
    Floats sums;
  };

  const Network& network_;
  std::span<const Chunk> chunks_;
  size_t batch_rows_ = 0;
  Floats memory_;
  Losses losses_;
  std::vector<double> totals_;
  Floats gradients_;
  std::vector<std::array<WindowGradient, kTileSides>> window_gradients_;

  const Chunk* chunk_ = nullptr;
  std::vector<float*> starts_;  // Of its buffers.
  Tiling* tiling_ = nullptr;
  std::map<Shape, Tiling> tilings_;

  size_t widest_ = 0;
  Floats zeros_;
  Floats ones_;
  Floats board_sums_;
  std::vector<OutputView> outputs_;
  WinogradScratch scratch_;
  InputPatternTable input_patterns_;
  QuantisedPoints unused_quantised_;
};

}  // namespace keima::cpu
