#include "train/learner/cpu/layer_weights.h"

#include <algorithm>
#include <vector>

#include "net/backend/cpu/interpolation.h"

namespace keima::cpu {
namespace {

constexpr size_t kTaps = 9;

// A block of columns in one row of a matrix.
using Line = std::array<float, kBlock>;

void add_scaled(const float* from, float factor, float* to) {
  for (size_t i = 0; i < kBlock; ++i) to[i] += factor * from[i];
}

// One tap of a parameter as a matrix, with a row for each input or for each output.
struct TapView {
  const float* values;
  size_t rows;
  size_t columns;
  size_t row_stride;
  size_t column_stride;

  TapView transposed() const { return {values, columns, rows, column_stride, row_stride}; }
  Line line(size_t tap, size_t row, size_t column) const {
    const float* from = values + tap * rows * columns + row * row_stride + column * column_stride;
    Line result;
    for (size_t i = 0; i < kBlock; ++i) result[i] = from[i * column_stride];
    return result;
  }
  // Calls visit(row, column, place) for each Line, in the order of the panels.
  template <typename Visit>
  void for_each_line(const Visit& visit) const {
    for (size_t column = 0; column < columns; column += kBlock) {
      for (size_t row = 0; row < rows; ++row) visit(row, column, column * rows + row * kBlock);
    }
  }
};

TapView view_of(const Parameter& weight, const float* values) {
  return {values + weight.offset, weight.inputs, weight.outputs, weight.outputs, 1};
}

using Factors = std::array<float, 3>;

std::vector<Factors> factors_for(size_t tile_side) {
  std::vector<Factors> rows;
  for (const auto& [a, b, c] : filter_transform(tile_side))
    rows.push_back({static_cast<float>(a), static_cast<float>(b), static_cast<float>(c)});
  return rows;
}

Line combine(const Factors& factors, const Line& a, const Line& b, const Line& c) {
  Line result;
  for (size_t i = 0; i < kBlock; ++i)
    result[i] = factors[0] * a[i] + factors[1] * b[i] + factors[2] * c[i];
  return result;
}

void transform(const TapView& view, bool reversed, size_t tile_side, Matrices& filters) {
  const std::vector<Factors> factors = factors_for(tile_side);
  const size_t size = view.rows * view.columns;
  filters.values.resize(window_points(tile_side) * size);
  filters.band = view.columns;
  view.for_each_line([&](size_t row, size_t column, size_t place) {
    std::array<Line, kTaps> taps;
    for (size_t tap = 0; tap < kTaps; ++tap)
      taps[tap] = view.line(reversed ? kTaps - 1 - tap : tap, row, column);
    for (const Factors& vertical : factors) {
      const auto across = [&](size_t x) {
        return combine(vertical, taps[x], taps[3 + x], taps[6 + x]);
      };
      const std::array lines = {across(0), across(1), across(2)};
      for (const Factors& horizontal : factors) {
        std::ranges::copy(combine(horizontal, lines[0], lines[1], lines[2]),
                          &filters.values[place]);
        place += size;
      }
    }
  });
}

void pack(const TapView& view, Matrices& matrix) {
  matrix.values.resize(view.rows * view.columns);
  view.for_each_line([&](size_t row, size_t column, size_t place) {
    std::ranges::copy(view.line(0, row, column), &matrix.values[place]);
  });
}

}  // namespace

void LayerWeights::pack_matrix(const Parameter& weight, const float* values) {
  pack(view_of(weight, values), matrix.forward);
  pack(view_of(weight, values).transposed(), matrix.backward);
}

void LayerWeights::pack_filters(const Parameter& weight, const float* values, size_t tile_side) {
  BothWays& both = filters[tile_side - kSmallestTile];
  transform(view_of(weight, values), false, tile_side, both.forward);
  transform(view_of(weight, values).transposed(), true, tile_side, both.backward);
}

void LayerWeights::pack_input_filters(const Parameter& weight, const float* values) {
  const TapView view = view_of(weight, values);
  input_filters.planes = weight.shape[1];
  input_filters.side = weight.shape[2];
  input_filters.taps.resize(input_filters.planes * weight.taps * weight.outputs);
  float* to = input_filters.taps.data();
  for (size_t plane = 0; plane < input_filters.planes; ++plane) {
    for (size_t column = 0; column < weight.outputs; column += kBlock) {
      for (size_t tap = 0; tap < weight.taps; ++tap)
        to = std::ranges::copy(view.line(tap, plane, column), to).out;
    }
  }
}

void drain_window_gradient(const Parameter& weight, size_t tile_side, float* window_gradient,
                           float* gradients) {
  const std::vector<Factors> factors = factors_for(tile_side);
  const size_t size = weight.inputs * weight.outputs;
  view_of(weight, gradients).for_each_line([&](size_t row, size_t column, size_t place) {
    std::array<Line, kTaps> taps = {};
    for (const Factors& vertical : factors) {
      std::array<Line, 3> lines = {};
      for (const Factors& horizontal : factors) {
        for (size_t x = 0; x < 3; ++x)
          add_scaled(window_gradient + place, horizontal[x], lines[x].data());
        place += size;
      }
      for (size_t tap = 0; tap < kTaps; ++tap)
        add_scaled(lines[tap % 3].data(), vertical[tap / 3], taps[tap].data());
    }
    float* to = gradients + weight.offset + row * weight.outputs + column;
    for (size_t tap = 0; tap < kTaps; ++tap)
      add_scaled(taps[kTaps - 1 - tap].data(), 1, to + tap * size);
  });
  std::fill_n(window_gradient, window_points(tile_side) * size, 0.0F);
}

}  // namespace keima::cpu
