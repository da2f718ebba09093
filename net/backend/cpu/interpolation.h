#pragma once

#include <array>
#include <numbers>
#include <vector>

namespace keima::cpu {

// Where a tile's transforms evaluate their polynomials. The first `side` + 1 count, and infinity
// follows. winograd_transforms-inl.h has them built in.
constexpr std::array<double, 6> interpolation_nodes(size_t side) {
  constexpr double kRoot2 = std::numbers::sqrt2;
  if (side == 3) return {0, 1, -1, 2};
  if (side == 4) return {0, kRoot2 / 2, -kRoot2 / 2, kRoot2, -kRoot2};
  return {0.25, -0.25, 1, -1, 1.75, -1.75};
}

using Taps = std::array<double, 3>;

// Winograd's matrix G.
inline std::vector<Taps> filter_transform(size_t side) {
  const std::array nodes = interpolation_nodes(side);
  std::vector<Taps> rows;
  for (size_t i = 0; i <= side; ++i) {
    double divisor = 1;
    for (size_t other = 0; other <= side; ++other)
      divisor *= other == i ? 1 : nodes[i] - nodes[other];
    rows.push_back({1 / divisor, nodes[i] / divisor, nodes[i] * nodes[i] / divisor});
  }
  rows.push_back({0, 0, 1});
  return rows;
}

}  // namespace keima::cpu
