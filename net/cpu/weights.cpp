#include "net/cpu/weights.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>
#include <span>
#include <vector>

#include "net/cpu/tiling.h"

namespace keima::cpu {
namespace {

using Taps = std::array<double, 3>;

// Adding this rounds a small double to an integer, and leaves it in the low bits.
constexpr double kDoubleRounder = 0x1.8p52;

size_t panel_index(size_t output, size_t input, size_t inputs) {
  return (output / kBlock * inputs + input) * kBlock + output % kBlock;
}

// Winograd's matrix G, for the interpolation nodes of winograd_transforms-inl.h.
std::vector<Taps> filter_transform(size_t tile_side) {
  constexpr double kRoot2 = std::numbers::sqrt2;
  std::vector<double> nodes = {0, 1, -1, 2};
  if (tile_side == 4) nodes = {0, kRoot2 / 2, -kRoot2 / 2, kRoot2, -kRoot2};
  if (tile_side == 5) nodes = {0.25, -0.25, 1, -1, 1.75, -1.75};
  std::vector<Taps> rows;
  for (const double node : nodes) {
    double divisor = 1;
    for (const double other : nodes) divisor *= other == node ? 1 : node - other;
    rows.push_back({1 / divisor, node / divisor, node * node / divisor});
  }
  rows.push_back({0, 0, 1});  // The node at infinity.
  return rows;
}

// Sets `result` to a weighted sum of three rows, which start `stride` apart.
void combine(const float* rows, size_t stride, const Taps& factors, std::span<float> result) {
  const auto a = static_cast<float>(factors[0]);
  const auto b = static_cast<float>(factors[1]);
  const auto c = static_cast<float>(factors[2]);
  for (size_t i = 0; i < result.size(); ++i)
    result[i] = a * rows[i] + b * rows[stride + i] + c * rows[2 * stride + i];
}

// Fills one output's column of a panel, and returns its unit.
float quantise_filter(std::span<const float> filter, int32_t* column) {
  // In several lanes, so that the compiler may use vectors.
  std::array<double, kBlock> squares = {};
  std::array<float, kBlock> largest = {};
  for (size_t first = 0; first < filter.size(); first += kBlock) {
    for (size_t lane = 0; lane < kBlock; ++lane) {
      const float weight = filter[first + lane];
      squares[lane] += double{weight} * weight;
      largest[lane] = std::max(largest[lane], std::abs(weight));
    }
  }
  const double length = std::sqrt(std::accumulate(squares.begin(), squares.end(), 0.0));
  const double unit =
      std::max(length / kFilterLength, double{std::ranges::max(largest)} / INT16_MAX);
  if (unit == 0) return 0;
  const auto bits = [&, factor = 1 / unit](size_t i) {
    return static_cast<uint32_t>(std::bit_cast<uint64_t>(filter[i] * factor + kDoubleRounder)) &
           0xffff;
  };
  const size_t half = filter.size() / 2;
  for (size_t i = 0; i < half; ++i) {
    column[i * kBlock] = static_cast<int32_t>(bits(i) | bits(i + half) << 16);
  }
  return static_cast<float>(unit);
}

Matrices empty_matrices(size_t columns, size_t depth, Precision precision) {
  Matrices matrices;
  matrices.precision = precision;
  if (precision == Precision::int16) {
    matrices.pairs.resize(columns * depth / 2);
    matrices.units.resize(columns);
  } else {
    matrices.values.resize(columns * depth);
  }
  return matrices;
}

void set_column(Matrices& matrices, size_t column, std::span<const float> filter) {
  const size_t depth = filter.size();
  if (matrices.precision == Precision::int16) {
    matrices.units[column] =
        quantise_filter(filter, &matrices.pairs[panel_index(column, 0, depth / 2)]);
  } else {
    for (size_t input = 0; input < depth; ++input)
      matrices.values[panel_index(column, input, depth)] = filter[input];
  }
}

}  // namespace

Matrices pack_matrix(const Tensor& weight, Precision precision) {
  const size_t outputs = weight.shape[0];
  const size_t inputs = weight.shape[1];
  Matrices matrix = empty_matrices(padded(outputs), padded(inputs), precision);
  std::vector<float> filter(padded(inputs));
  for (size_t output = 0; output < outputs; ++output) {
    std::copy_n(&weight.values[output * inputs], inputs, filter.begin());
    set_column(matrix, output, filter);
  }
  return matrix;
}

Matrices transform_filters(const Tensor& weight, size_t tile_side, Precision precision) {
  const size_t outputs = weight.shape[0];
  const size_t inputs = weight.shape[1];
  const size_t depth = padded(inputs);
  const std::vector<Taps> transform = filter_transform(tile_side);
  Matrices filters = empty_matrices(window_points(tile_side) * padded(outputs), depth, precision);

  std::vector<float> taps(9 * depth);
  std::vector<float> line(3 * depth);
  std::vector<float> filter(depth);
  for (size_t output = 0; output < outputs; ++output) {
    const float* kernels = &weight.values[output * inputs * 9];
    for (size_t input = 0; input < inputs; ++input) {
      for (size_t tap = 0; tap < 9; ++tap) taps[tap * depth + input] = kernels[input * 9 + tap];
    }
    size_t point = 0;
    for (const Taps& vertical : transform) {
      combine(taps.data(), 3 * depth, vertical, line);
      for (const Taps& horizontal : transform) {
        combine(line.data(), depth, horizontal, filter);
        set_column(filters, point++ * padded(outputs) + output, filter);
      }
    }
  }
  return filters;
}

Stencil make_stencil(const Tensor& weight) {
  const size_t outputs = weight.shape[0];
  const size_t size = weight.values.size() / outputs;
  Stencil stencil{static_cast<size_t>(weight.shape[1]), static_cast<size_t>(weight.shape[2]),
                  Floats(size * padded(outputs))};
  for (size_t output = 0; output < outputs; ++output) {
    for (size_t i = 0; i < size; ++i)
      stencil.taps[i * padded(outputs) + output] = weight.values[output * size + i];
  }
  return stencil;
}

Floats rotation_table(const Tensor& frequencies) {
  const size_t channels = frequencies.values.size();
  Floats table(2 * kLongestSide * 2 * padded(channels));
  for (size_t line = 0; line < 2 * kLongestSide; ++line) {
    float* cosines = &table[line * 2 * padded(channels)];
    for (size_t c = 0; c < channels; ++c) {
      const double angle = static_cast<double>(line % kLongestSide) *
                           frequencies.values[c - c % 2 + line / kLongestSide];
      cosines[c] = static_cast<float>(std::cos(angle));
      cosines[padded(channels) + c] = static_cast<float>(std::sin(c % 2 == 0 ? -angle : angle));
    }
  }
  return table;
}

}  // namespace keima::cpu
