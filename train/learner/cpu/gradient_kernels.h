#pragma once

#include "net/backend/cpu/kernels.h"

namespace keima::cpu {

// A matrix whose rows are whole blocks.
template <typename Element>
struct Blocks {
  Element* values;
  size_t width;
  size_t row_stride;
  size_t block_stride;

  static Blocks by_rows(Element* values, size_t width) { return {values, width, width, kBlock}; }
  // As Matrices holds them.
  static Blocks by_panels(Element* values, size_t rows, size_t width) {
    return {values, width, kBlock, rows * kBlock};
  }
};

// The vectorised routines that training needs beside those of inference. For each one, the input is
// a gradient, and `forward` is what the layer took on the way up.
struct GradientKernels {
  // sums += left' · right, over `rows` of both.
  void (*add_products)(Blocks<const float> left, Blocks<const float> right, size_t rows,
                       Blocks<float> sums);
  // Gives [rows, inputs] of each: the sums of the input, and of its products with `factors`, unless
  // that is null. With a mask, it first zeros the input where the mask is zero, into the output.
  void (*sum_boards)(const KernelArgs& args, const float* mask, const float* factors, float* sums,
                     float* products);
  // output = input · slopes[0] + forward · slopes[1] + slopes[2] + residual, by channel.
  void (*back_normalise)(const KernelArgs& args, const float* forward, const float* slopes);
  // `channels` is the output's, without padding.
  void (*back_pool)(const KernelArgs& args, const float* forward, size_t channels);
  // Adds to `gradient`: [taps, padded planes, inputs].
  void (*back_input_convolution)(const KernelArgs& args, const uint32_t* planes,
                                 const InputFilters& filters, InputPatternTable& table,
                                 float* gradient);
  // Follows the convolution of a gradient by the reversed filters, in one run of tiles, and uses
  // the windows that it left. Adds to the gradient of those filters: [window points, outputs,
  // inputs].
  void (*back_filters)(const KernelArgs& args, const float* forward, const Tiling& tiling,
                       WinogradScratch& scratch, float* gradient);
};

const GradientKernels& gradient_kernels(const VectorTarget& target);

}  // namespace keima::cpu
