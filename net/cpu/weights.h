#pragma once

#include <cstdint>

#include "net/backend.h"
#include "net/cpu/layout.h"
#include "net/model.h"

namespace keima::cpu {

// A matrix is stored as panels, [outputs / kBlock, inputs, kBlock], in the order it is read.
Floats pack_matrix(const Tensor& weight);

// A 3x3 convolution as one matrix for each point of a Winograd window.
struct WinogradFilters {
  Precision precision = Precision::fp32;
  Floats values;  // For fp32.
  // For int16. The word for input i holds it in the low half, and input i + inputs / 2 in the high.
  hwy::AlignedVector<int32_t> pairs;
  Floats units;  // For int16, what 1 stands for: [points, outputs].
};

WinogradFilters transform_filters(const Tensor& weight, size_t tile_side, Precision precision);

}  // namespace keima::cpu
