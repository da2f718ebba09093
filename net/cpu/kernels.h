#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "net/cpu/layout.h"
#include "net/cpu/stencil_table.h"
#include "net/cpu/tiling.h"
#include "net/cpu/weights.h"

namespace keima::cpu {

// One step's operands for a group of rows. Activations are [rows, points, channels].
struct Pass {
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

// What a Winograd convolution holds between its stages, for the tiles that it works on at once.
struct WinogradScratch {
  size_t tiles = 0;
  Floats windows;                     // Transformed inputs.
  hwy::AlignedVector<int32_t> pairs;  // The same in int16,
  Floats units;                       // and what 1 stands for in each vector of them.
  Floats products;
};

// A dense step's input in int16, which the next one may use again.
struct RoundedPoints {
  hwy::AlignedVector<int32_t> pairs;
  Floats units;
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
  void (*unpack_planes)(const Pass& pass, const uint32_t* planes);
  // `channels` is the input's, without padding.
  void (*pool)(const Pass& pass, Op kind, size_t channels);
  void (*stencil)(const Pass& pass, const uint32_t* planes, const Stencil& filters,
                  StencilTable& table);
  void (*winograd)(const Pass& pass, const Matrices& filters, const Tiling& tiling,
                   WinogradScratch& scratch);
  void (*dense)(const Pass& pass, const Matrices& matrix, bool is_rounded, RoundedPoints& rounded);
  void (*scale)(const Pass& pass, const float* factors);
  void (*rms_norm)(const Pass& pass, const float* factors, Op kind, size_t channels, float epsilon);
  void (*rotate)(const Pass& pass, const float* turns);
  void (*attend)(const Pass& pass, const AttentionShape& shape, Precision precision,
                 AttentionScratch& scratch);
};

struct VectorTarget {
  std::string name;
  const Kernels* kernels = nullptr;
};

// Those that this build has and this CPU can run, best first.
std::vector<VectorTarget> supported_targets();

}  // namespace keima::cpu
