#pragma once

#include <cstdint>
#include <vector>

#include "net/backend/backend.h"
#include "net/graph/model.h"

namespace keima {

// Inference normalises with a network's running statistics, and training with the batch's own.
enum class Statistics : uint8_t { running, batch };

// Runs a model in the most obvious way, in double precision. The outputs are laid out as
// Inference::outputs.
std::vector<std::vector<double>> reference_outputs(const Model& model, const InputRows& input,
                                                   Statistics statistics = Statistics::running);

// A fresh network's zeros and ones hide mistakes. This one has random weights, biases and
// normalisation statistics everywhere, of sizes that keep its activations near 1.
Model with_random_tensors(Model model, uint64_t seed);

// A random network with the usual outputs, which reads its planes by every size of convolution.
Model network_with_planes(int planes);

// Plane 0 is all ones, as it is on a real board.
InputRows random_rows(const Model& model, int width, int height, int count, uint64_t seed);

// The largest difference, over the largest expected magnitude. Infinite if the sizes differ or an
// actual value is not finite.
double relative_error(const std::vector<float>& actual, const std::vector<double>& expected);
// The same over all outputs together, since a lone small output has no scale of its own.
double relative_error(const std::vector<std::vector<float>>& actual,
                      const std::vector<std::vector<double>>& expected);

}  // namespace keima
