#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "net/backend/cpu/input_convolution_table.h"
#include "net/backend/cpu/layout.h"
#include "net/backend/cpu/tiling.h"
#include "net/backend/cpu/weights.h"
#include "net/graph/fused_graph.h"

namespace keima::cpu {

// One step's operands for a group of rows. Activations are [rows, points, channels].
struct KernelArgs {
  size_t rows = 0;
  size_t points = 0;
  size_t width = 0;    // Of the board.
  size_t inputs = 0;   // Channels, padded.
  size_t outputs = 0;  // Channels, padded.
  // Point kOffBoard of the input, just before its start, holds zeros.
  const float* input = nullptr;
  const float* keys = nullptr;  // For attention, whose input is the queries.
  const float* values = nullptr;
  float* output = nullptr;

  const float* bias = nullptr;
  const float* broadcast = nullptr;  // [rows, outputs], or null.
  const float* residual = nullptr;   // Shaped as the output, or null.
  Activation activation = Activation::none;
  const float* multiplier = nullptr;  // Shaped as the output, or null. It comes last.
};

inline void read_globals(const KernelArgs& args, const float* globals, size_t channels) {
  std::fill_n(args.output, args.rows * args.outputs, 0.0F);
  for (size_t row = 0; row < args.rows; ++row) {
    std::copy_n(globals + row * channels, channels, args.output + row * args.outputs);
  }
}

// A group's inputs in int16, with zeros around each board: [blocks, boards, lines, points,
// kBlock].
struct QuantisedBoards {
  // Where the point above and to the left of this one is, within a block.
  size_t window(size_t board, size_t x, size_t y) const {
    return board * board_stride + y * line_stride + x * kBlock;
  }

  PackedInt16 pairs;
  Floats scales;  // What 1 stands for in each board.
  size_t line_stride = 0;
  size_t board_stride = 0;
  size_t block_stride = 0;
};

// What a Winograd convolution holds between its stages, for the tiles that it works on at once.
struct WinogradScratch {
  size_t tiles = 0;
  Floats windows;     // Transformed inputs.
  PackedInt16 pairs;  // The same in int16,
  Floats scales;      // and what 1 stands for in each vector of them.
  Floats products;
  QuantisedBoards boards;  // These two are for integer transforms.
  Int32s sums;
};

// A dense step's input in int16, which the next one may use again.
struct QuantisedPoints {
  PackedInt16 pairs;
  Floats scales;
};

// For one head.
struct AttentionScratch {
  Matrices slice;  // Its channels of some points.
  Matrices keys;
  Matrices values;
  Matrices scores;  // Of kQueriesAtOnce queries.
};

// The vectorised routines for one instruction set.
struct Kernels {
  void (*unpack_planes)(const KernelArgs& args, const uint32_t* planes);
  // `channels` is the input's, without padding.
  void (*pool)(const KernelArgs& args, Op kind, size_t channels);
  void (*input_convolution)(const KernelArgs& args, const uint32_t* planes,
                            const InputFilters& filters, InputPatternTable& table);
  void (*winograd)(const KernelArgs& args, const Matrices& filters, const Tiling& tiling,
                   WinogradScratch& scratch);
  void (*dense)(const KernelArgs& args, const Matrices& matrix, bool is_quantised,
                QuantisedPoints& quantised);
  void (*project)(const KernelArgs& args, const float* weights);
  void (*scale)(const KernelArgs& args, const float* factors);
  void (*rms_norm)(const KernelArgs& args, const float* factors, Op kind, size_t channels,
                   float epsilon);
  void (*rotate)(const KernelArgs& args, const float* rotations);
  void (*attend)(const KernelArgs& args, const AttentionShape& shape, Precision precision,
                 AttentionScratch& scratch);
  // Does nothing but multiply and add, and gives how many times it did.
  double (*peak)(Precision precision, size_t steps);
};

struct VectorTarget {
  std::string name;
  int64_t id = 0;  // Highway's.
  const Kernels* kernels = nullptr;
};

// Those that this build has and this CPU can run, best first.
std::vector<VectorTarget> supported_targets();
// One of those by its name, or the best for "auto". Throws a UsageError for any other.
VectorTarget find_target(const std::string& name);

}  // namespace keima::cpu
