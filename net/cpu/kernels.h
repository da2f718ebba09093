#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "net/cpu/layout.h"
#include "net/cpu/tiling.h"
#include "net/cpu/weights.h"

namespace keima::cpu {

// One step's operands for a group of rows. Activations are [rows, points, channels].
struct Pass {
  size_t rows = 0;
  size_t points = 0;
  size_t inputs = 0;   // Channels, padded.
  size_t outputs = 0;  // Channels, padded.
  // Point kOffBoard of the input, just before its start, holds zeros.
  const float* input = nullptr;
  float* output = nullptr;

  const float* bias = nullptr;
  const float* broadcast = nullptr;  // [rows, outputs], or null.
  const float* residual = nullptr;   // Shaped as the output, or null.
  bool relu = false;
};

// What a Winograd convolution holds between its stages, for the tiles that it works on at once.
struct WinogradScratch {
  size_t tiles = 0;
  Floats windows;                     // Transformed inputs.
  hwy::AlignedVector<int32_t> pairs;  // The same in int16,
  Floats units;                       // and what 1 stands for in each vector of them.
  Floats products;
};

// The vectorised routines for one instruction set.
struct Kernels {
  void (*unpack_planes)(const Pass& pass, const uint32_t* planes);
  // `channels` is the input's, without padding.
  void (*pool)(const Pass& pass, size_t channels);
  void (*winograd)(const Pass& pass, const WinogradFilters& filters, const Tiling& tiling,
                   WinogradScratch& scratch);
  void (*dense)(const Pass& pass, const float* matrix);
  void (*scale)(const Pass& pass, const float* factors);
};

struct VectorTarget {
  std::string name;
  const Kernels* kernels = nullptr;
};

// Those that this build has and this CPU can run, best first.
std::vector<VectorTarget> supported_targets();

}  // namespace keima::cpu
