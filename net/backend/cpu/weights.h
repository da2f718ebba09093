#pragma once

#include <cstdint>

#include "net/backend/backend.h"
#include "net/backend/cpu/layout.h"
#include "net/graph/model.h"

namespace keima::cpu {

// One matrix or several, as panels in the order they are read: [outputs / kBlock, inputs, kBlock].
struct Matrices {
  Precision precision = Precision::fp32;
  Floats values;  // For fp32.
  // For int16. The word for input i holds it in the low half, and input i + inputs / 2 in the high.
  PackedInt16 pairs;
  Floats scales;    // For int16, what 1 stands for in each output.
  size_t band = 0;  // For a convolution: how many outputs are finished before the next are begun.
};

Matrices pack_matrix(const Tensor& weight, Precision precision);
// Whether such a convolution quantises whole boards first, and then does all its work in integers.
constexpr bool has_integer_transforms(size_t tile_side, Precision precision) {
  return tile_side == 3 && precision == Precision::int16;
}
// A 3x3 convolution as one matrix for each point of a Winograd window.
// They are cut into bands of outputs: [bands, points, panels]. With integer transforms, the points
// share their scales.
Matrices transform_filters(const Tensor& weight, size_t tile_side, Precision precision);

// The filters of a convolution of the input planes.
struct InputFilters {
  size_t planes = 0;
  size_t side = 0;
  Floats taps;  // [planes, blocks of outputs, side, side, kBlock]
};

InputFilters pack_input_filters(const Tensor& weight);

// [columns and then rows, cosines and then sines, channels], with the sines of even channels
// negated.
Floats rotation_table(const Tensor& frequencies);

}  // namespace keima::cpu
