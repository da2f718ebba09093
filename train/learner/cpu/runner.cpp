#include "train/learner/cpu/runner.h"

#include <algorithm>

#include "net/backend/cpu/subnormals.h"

namespace keima::cpu {
namespace {

// A board's buffer starts with one more point, for the zeros that are off the board.
size_t size_of(const ValueShape& buffer, const Chunk& chunk) {
  return (buffer.spatial ? 1 + chunk.rows * chunk.area() : chunk.rows) * buffer.channels;
}

template <typename Sum>
void add_rows(const float* values, size_t rows, size_t width, Sum* sums) {
  for (size_t row = 0; row < rows; ++row, values += width) {
    for (size_t i = 0; i < width; ++i) sums[i] += values[i];
  }
}

}  // namespace

Runner::Runner(const Network& network)
    : network_(network),
      gradients_(network.parameters.size()),
      starts_(network.program.buffers.size()),
      widest_(std::ranges::max(network.program.buffers, {}, &ValueShape::channels).channels),
      zeros_(widest_),
      ones_(widest_, 1.0F) {
  totals_.resize(2 * widest_);
  scratch_.tiles = kLongestRun;
}

size_t Runner::memory_for(const Chunk& chunk) const {
  size_t size = 0;
  for (const ValueShape& buffer : network_.program.buffers) size += size_of(buffer, chunk);
  return size;
}

void Runner::start(std::span<const Chunk> chunks, size_t batch_rows) {
  chunks_ = chunks;
  batch_rows_ = batch_rows;
  losses_ = {};
  size_t memory = 0;
  for (const Chunk& chunk : chunks) {
    memory += memory_for(chunk);
    Tiling& tiling = tilings_[{chunk.width, chunk.height}];
    tiling.cover(chunk.width, chunk.height, chunk.tile_side, chunk.rows);
    const size_t size =
        chunk.rows * tiling.tiles_per_board() * window_points(chunk.tile_side) * widest_;
    grow(scratch_.windows, size);
    grow(scratch_.products, size);
    grow(board_sums_, 2 * chunk.rows * widest_);
  }
  if (memory_.size() >= memory) return;
  memory_ = Floats();  // So that the old and the new are never held at once.
  memory_.resize(memory);
}

void Runner::enter(const Chunk& chunk, float* memory) {
  chunk_ = &chunk;
  tiling_ = &tilings_.at({chunk.width, chunk.height});
  for (size_t i = 0; i < starts_.size(); ++i) {
    const ValueShape& buffer = network_.program.buffers[i];
    starts_[i] = memory + (buffer.spatial ? buffer.channels : 0);
    memory += size_of(buffer, chunk);
  }
}

void Runner::run(std::span<const Instruction> instructions) {
  [[maybe_unused]] const FlushSubnormals flush;
  float* memory = memory_.data();
  for (const Chunk& chunk : chunks_) {
    enter(chunk, memory);
    memory += memory_for(chunk);
    size_t convolutions = 0;
    for (const Instruction& instruction : instructions) execute(instruction, convolutions);
  }
  for (auto& by_side : window_gradients_) {
    for (size_t i = 0; i < by_side.size(); ++i) {
      const Parameter* weight = std::exchange(by_side[i].weight, nullptr);
      if (weight == nullptr) continue;
      drain_window_gradient(*weight, kSmallestTile + i, by_side[i].sums.data(), gradients_.data());
    }
  }
}

KernelArgs Runner::args_of(const Instruction& instruction) const {
  const auto buffer = [&](int index) {
    return index == kNoValue ? ValueShape() : network_.program.buffers[index];
  };
  const ValueShape input = buffer(instruction.input);
  const ValueShape output = buffer(instruction.output);
  return {.rows = chunk_->rows,
          .points = input.spatial || output.spatial ? chunk_->area() : 1,
          .width = static_cast<size_t>(chunk_->width),
          .inputs = input.channels,
          .outputs = output.channels,
          .input = data(instruction.input),
          .output = data(instruction.output),
          .bias = zeros_.data(),
          .broadcast = data(instruction.broadcast),
          .residual = data(instruction.residual),
          .activation = instruction.relu ? Activation::relu : Activation::none};
}

void Runner::execute(const Instruction& instruction, size_t& convolutions) {
  const GradientKernels& kernels = network_.gradient_kernels;
  const KernelArgs args = args_of(instruction);
  const int node = instruction.node;
  const float* given = data(instruction.forward);
  const auto weight_gradient = [&] {
    return &gradients_[network_.parameters.of(node).weight->offset];
  };
  switch (instruction.task) {
    case Task::measure:
    case Task::receive:
      return sum_boards(instruction, args);
    case Task::losses:
      return find_losses();
    case Task::back_input_convolution:
      return kernels.back_input_convolution(args, chunk_->planes.data(),
                                            network_.layers[node].weights.input_filters,
                                            input_patterns_, weight_gradient());
    case Task::back_convolve:
      return back_convolve(instruction, args, convolutions++);
    case Task::back_dense:
      network_.kernels.dense(args, network_.layers[node].weights.matrix.backward, false,
                             unused_quantised_);
      return kernels.add_products(Blocks<const float>::by_rows(given, args.outputs),
                                  Blocks<const float>::by_rows(args.input, args.inputs),
                                  args.rows * args.points,
                                  Blocks<float>::by_rows(weight_gradient(), args.inputs));
    case Task::back_normalise:
      return kernels.back_normalise(args, given, network_.layers[node].slopes.data());
    case Task::back_pool:
      return kernels.back_pool(args, given, network_.model.nodes[node].channels / 2);
    default:
      return forward(instruction, args);
  }
}

void Runner::forward(const Instruction& instruction, KernelArgs args) {
  const Kernels& kernels = network_.kernels;
  if (instruction.task == Task::copy) return kernels.scale(args, ones_.data());
  const Layer& layer = network_.layers[instruction.node];
  const int channels = network_.model.nodes[instruction.node].channels;
  if (const Parameter* bias = network_.parameters.of(instruction.node).bias)
    args.bias = network_.values + bias->offset;
  switch (instruction.task) {
    case Task::planes:
      return kernels.unpack_planes(args, chunk_->planes.data());
    case Task::globals:
      return read_globals(args, chunk_->globals.data(), channels);
    case Task::pool:
      return kernels.pool(args, Op::pool, channels / 2);
    case Task::input_convolution:
      return kernels.input_convolution(args, chunk_->planes.data(), layer.weights.input_filters,
                                       input_patterns_);
    case Task::convolve:
      return convolve(args, instruction.input,
                      layer.weights.filters[chunk_->tile_side - kSmallestTile].forward);
    case Task::normalise:
      args.bias = layer.offsets.data();
      return kernels.scale(args, layer.factors.data());
    default:
      return kernels.dense(args, layer.weights.matrix.forward, false, unused_quantised_);
  }
}

void Runner::convolve(const KernelArgs& args, int input, const Matrices& filters) {
  std::fill(data(input) - args.inputs, data(input), 0.0F);
  network_.kernels.winograd(args, filters, *tiling_, scratch_);
}

void Runner::back_convolve(const Instruction& instruction, const KernelArgs& args, size_t ordinal) {
  const size_t side = chunk_->tile_side - kSmallestTile;
  convolve(args, instruction.input,
           network_.layers[instruction.node].weights.filters[side].backward);

  grow(window_gradients_, ordinal + 1);
  WindowGradient& gradient = window_gradients_[ordinal][side];
  gradient.weight = network_.parameters.of(instruction.node).weight;
  grow(gradient.sums, window_points(chunk_->tile_side) * args.inputs * args.outputs);
  float* given = data(instruction.forward);
  std::fill(given - args.outputs, given, 0.0F);
  network_.gradient_kernels.back_filters(args, given, *tiling_, scratch_, gradient.sums.data());
}

void Runner::sum_boards(const Instruction& instruction, const KernelArgs& args) {
  const bool measures = instruction.task == Task::measure;
  const float* factors = measures ? args.input : data(instruction.forward);
  float* products = board_sums_.data();
  float* sums = measures ? products + args.rows * args.inputs : data(instruction.sums);
  network_.gradient_kernels.sum_boards(args, data(instruction.mask), factors, sums, products);
  if (factors != nullptr) {
    add_rows(sums, args.rows, args.inputs, totals_.data());
    add_rows(products, args.rows, args.inputs, &totals_[args.inputs]);
  } else if (instruction.node != kNoValue) {
    if (const Parameter* bias = network_.parameters.of(instruction.node).bias)
      add_rows(sums, args.rows, args.inputs, &gradients_[bias->offset]);
  }
}

void Runner::find_losses() {
  const Program& program = network_.program;
  outputs_.clear();
  for (size_t i = 0; i < program.outputs.size(); ++i) {
    const ValueShape& buffer = program.buffers[program.output_gradients[i]];
    outputs_.push_back({data(program.outputs[i]), data(program.output_gradients[i])});
    std::fill_n(outputs_.back().gradient,
                chunk_->rows * (buffer.spatial ? chunk_->area() : 1) * buffer.channels, 0.0F);
  }
  network_.objective.add(*chunk_, outputs_, batch_rows_, losses_);
}

}  // namespace keima::cpu
