#pragma once

#include <cmath>
#include <numeric>
#include <span>

// Symmetric positive definite systems. Matrices are square and row by row, and only their lower
// triangles count.
namespace keima {

// Replaces A by the L for which A = L·Lᵀ.
inline void factorise(std::span<double> matrix, size_t size) {
  for (size_t i = 0; i < size; ++i) {
    double* row = &matrix[i * size];
    for (size_t j = 0; j <= i; ++j) {
      const double* above = &matrix[j * size];
      const double rest = row[j] - std::transform_reduce(row, row + j, above, 0.0);
      row[j] = j < i ? rest / above[j] : std::sqrt(rest);
    }
  }
}

// Replaces x by L⁻¹·x, where x is zero before `first`.
inline void solve_lower(std::span<const double> root, std::span<double> x, size_t first = 0) {
  for (size_t i = first; i < x.size(); ++i) {
    const double* row = &root[i * x.size()];
    x[i] = (x[i] - std::transform_reduce(row + first, row + i, x.data() + first, 0.0)) / row[i];
  }
}

// Replaces x by A⁻¹·x.
inline void solve(std::span<const double> root, std::span<double> x) {
  solve_lower(root, x);
  for (size_t i = x.size(); i-- > 0;) {
    const double* row = &root[i * x.size()];
    x[i] /= row[i];
    for (size_t j = 0; j < i; ++j) x[j] -= row[j] * x[i];
  }
}

}  // namespace keima
