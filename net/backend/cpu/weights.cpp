#include "net/backend/cpu/weights.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>
#include <optional>
#include <span>
#include <vector>

#include "net/backend/cpu/interpolation.h"
#include "net/backend/cpu/tiling.h"

namespace keima::cpu {
namespace {

// Adding this rounds a small double to an integer, and leaves it in the low bits.
constexpr double kDoubleRounder = 0x1.8p52;

// The products of a wider band would push the transformed inputs out of the second-level cache.
constexpr size_t kWidestBand = 128;

size_t panel_index(size_t output, size_t input, size_t inputs) {
  return (output / kBlock * inputs + input) * kBlock + output % kBlock;
}

// Sets `result` to a weighted sum of three rows, which start `stride` apart.
void combine(const float* rows, size_t stride, const Taps& factors, std::span<float> result) {
  const auto a = static_cast<float>(factors[0]);
  const auto b = static_cast<float>(factors[1]);
  const auto c = static_cast<float>(factors[2]);
  for (size_t i = 0; i < result.size(); ++i)
    result[i] = a * rows[i] + b * rows[stride + i] + c * rows[2 * stride + i];
}

// The finest for a filter whose products are scaled on their own.
double own_scale(std::span<const float> filter) {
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
  return std::max(length / kFilterLength, double{std::ranges::max(largest)} / INT16_MAX);
}

// The finest for all the points of one output's transformed `window`, whose products are added up
// as integers.
double shared_scale(std::span<const float> kernels, std::span<const float> window) {
  double positive = 0;
  double negative = 0;
  for (const float weight : kernels) (weight > 0 ? positive : negative) += std::abs(weight);
  float largest = 0;
  for (const float weight : window) largest = std::max(largest, std::abs(weight));
  return std::max(std::max(positive, negative) / kIntegerFilterSum, double{largest} / INT16_MAX);
}

// Fills one output's column of a panel.
void quantise_filter(std::span<const float> filter, double scale, int32_t* column) {
  if (scale == 0) return;
  const auto bits = [&, factor = 1 / scale](size_t i) {
    return static_cast<uint32_t>(std::bit_cast<uint64_t>(filter[i] * factor + kDoubleRounder)) &
           0xffff;
  };
  const size_t half = filter.size() / 2;
  for (size_t i = 0; i < half; ++i) {
    column[i * kBlock] = static_cast<int32_t>(bits(i) | bits(i + half) << 16);
  }
}

Matrices empty_matrices(size_t columns, size_t depth, Precision precision) {
  Matrices matrices;
  matrices.precision = precision;
  if (precision == Precision::int16) {
    matrices.pairs.resize(columns * depth / 2);
    matrices.scales.resize(columns);
  } else {
    matrices.values.resize(columns * depth);
  }
  return matrices;
}

void set_column(Matrices& matrices, size_t column, std::span<const float> filter,
                std::optional<double> shared = {}) {
  const size_t depth = filter.size();
  if (matrices.precision == Precision::int16) {
    const double scale = shared ? *shared : own_scale(filter);
    if (!shared) matrices.scales[column] = static_cast<float>(scale);
    quantise_filter(filter, scale, &matrices.pairs[panel_index(column, 0, depth / 2)]);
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
  const bool is_integer = has_integer_transforms(tile_side, precision);
  const size_t outputs = weight.shape[0];
  const size_t inputs = weight.shape[1];
  const size_t depth = padded(inputs);
  const std::vector<Taps> transform = filter_transform(tile_side);
  const size_t points = window_points(tile_side);
  Matrices filters = empty_matrices(points * padded(outputs), depth, precision);
  filters.band = std::min(padded(outputs), kWidestBand);

  std::vector<float> taps(9 * depth);
  std::vector<float> line(3 * depth);
  std::vector<float> window(points * depth);
  const auto filter = [&](size_t point) { return std::span(window).subspan(point * depth, depth); };
  for (size_t output = 0; output < outputs; ++output) {
    const std::span kernels = std::span(weight.values).subspan(output * inputs * 9, inputs * 9);
    for (size_t input = 0; input < inputs; ++input) {
      for (size_t tap = 0; tap < 9; ++tap) taps[tap * depth + input] = kernels[input * 9 + tap];
    }
    size_t next = 0;
    for (const Taps& vertical : transform) {
      combine(taps.data(), 3 * depth, vertical, line);
      for (const Taps& horizontal : transform)
        combine(line.data(), depth, horizontal, filter(next++));
    }
    const auto shared = is_integer ? std::optional(shared_scale(kernels, window)) : std::nullopt;
    const size_t first = output - output % filters.band;
    const size_t width = std::min(filters.band, padded(outputs) - first);
    for (size_t point = 0; point < points; ++point)
      set_column(filters, first * points + point * width + output - first, filter(point), shared);
    if (shared) filters.scales[output] = static_cast<float>(*shared);
  }
  return filters;
}

InputFilters pack_input_filters(const Tensor& weight) {
  const size_t outputs = weight.shape[0];
  const size_t size = weight.values.size() / outputs;
  InputFilters filters{static_cast<size_t>(weight.shape[1]), static_cast<size_t>(weight.shape[2]),
                       Floats(size * padded(outputs))};
  const size_t taps = filters.side * filters.side;
  for (size_t output = 0; output < outputs; ++output) {
    for (size_t i = 0; i < size; ++i) {
      filters.taps[i / taps * taps * padded(outputs) + panel_index(output, i % taps, taps)] =
          weight.values[output * size + i];
    }
  }
  return filters;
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
