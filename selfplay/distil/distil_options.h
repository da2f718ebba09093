#pragma once

#include <string>

#include "base/options.h"

namespace keima {

// Of the boards that a teacher's games draw at random.
constexpr int kSmallestLabelledSide = 5;
constexpr int kLargestLabelledSide = 19;

// How a teacher's positions are made. The main board is that of the section [game].
struct DistilOptions {
  std::string teacher = {};
  double main_share = 0.42;
  std::string other_sizes = "9:0.26,13:0.08";
  double label_share = 0.3;
  int batch_size = 0;

  void declare(Options& options);
};

}  // namespace keima
