#include "net/cpu/weights.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <span>
#include <vector>

#include "net/cpu/tiling.h"

namespace keima::cpu {
namespace {

using Taps = std::array<double, 3>;

size_t panel_index(size_t output, size_t input, size_t inputs) {
  return (output / kBlock * inputs + input) * kBlock + output % kBlock;
}

// Winograd's matrix G, for the interpolation nodes of winograd_transforms-inl.h.
std::vector<Taps> filter_transform(size_t tile_side) {
  constexpr double kRoot2 = std::numbers::sqrt2;
  const auto nodes = tile_side == 3
                         ? std::vector<double>{0, 1, -1, 2}
                         : std::vector<double>{0, kRoot2 / 2, -kRoot2 / 2, kRoot2, -kRoot2};
  std::vector<Taps> rows;
  for (const double node : nodes) {
    double divisor = 1;
    for (const double other : nodes) divisor *= other == node ? 1 : node - other;
    rows.push_back({1 / divisor, node / divisor, node * node / divisor});
  }
  rows.push_back({0, 0, 1});  // The node at infinity.
  return rows;
}

double transform_kernel(const float* kernel, const Taps& vertical, const Taps& horizontal) {
  double sum = 0;
  for (const double factor : vertical) {
    sum += factor *
           (horizontal[0] * kernel[0] + horizontal[1] * kernel[1] + horizontal[2] * kernel[2]);
    kernel += 3;
  }
  return sum;
}

// Fills one output's column of a panel, and returns its unit.
float quantise_filter(std::span<const double> filter, int32_t* column) {
  double squares = 0;
  double largest = 0;
  for (const double weight : filter) {
    squares += weight * weight;
    largest = std::max(largest, std::abs(weight));
  }
  if (largest == 0) return 0;
  const double unit = std::max(std::sqrt(squares) / kFilterLength, largest / INT16_MAX);
  const auto bits = [&](size_t i) -> uint32_t { return std::lrint(filter[i] / unit) & 0xffff; };
  const size_t half = filter.size() / 2;
  for (size_t i = 0; i < half; ++i) {
    column[i * kBlock] = static_cast<int32_t>(bits(i) | bits(i + half) << 16);
  }
  return static_cast<float>(unit);
}

}  // namespace

Floats pack_matrix(const Tensor& weight) {
  const size_t outputs = weight.shape[0];
  const size_t inputs = weight.shape[1];
  Floats panels(padded(outputs) * padded(inputs));
  for (size_t output = 0; output < outputs; ++output) {
    for (size_t input = 0; input < inputs; ++input) {
      panels[panel_index(output, input, padded(inputs))] = weight.values[output * inputs + input];
    }
  }
  return panels;
}

WinogradFilters transform_filters(const Tensor& weight, size_t tile_side, Precision precision) {
  const size_t outputs = weight.shape[0];
  const size_t inputs = weight.shape[1];
  const size_t depth = padded(inputs);
  const size_t points = window_points(tile_side);
  const size_t columns = points * padded(outputs);
  const std::vector<Taps> transform = filter_transform(tile_side);

  WinogradFilters filters;
  filters.precision = precision;
  if (precision == Precision::int16) {
    filters.pairs.resize(columns * depth / 2);
    filters.units.resize(columns);
  } else {
    filters.values.resize(columns * depth);
  }

  std::vector<double> filter(depth);
  for (size_t output = 0; output < outputs; ++output) {
    for (size_t point = 0; point < points; ++point) {
      const Taps& vertical = transform[point / transform.size()];
      const Taps& horizontal = transform[point % transform.size()];
      for (size_t input = 0; input < inputs; ++input) {
        const float* kernel = &weight.values[(output * inputs + input) * 9];
        filter[input] = transform_kernel(kernel, vertical, horizontal);
      }
      const size_t column = point * padded(outputs) + output;
      if (precision == Precision::int16) {
        filters.units[column] =
            quantise_filter(filter, &filters.pairs[panel_index(column, 0, depth / 2)]);
      } else {
        for (size_t input = 0; input < inputs; ++input) {
          filters.values[panel_index(column, input, depth)] = static_cast<float>(filter[input]);
        }
      }
    }
  }
  return filters;
}

}  // namespace keima::cpu
