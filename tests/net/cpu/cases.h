#pragma once

#include <string>
#include <vector>

#include "net/backend/backend.h"
#include "net/graph/model.h"

namespace keima {

struct Case {
  std::string name;
  Model model;
  InputRows input;
};

// A 5x5 stem, attention with rotary positions, and SwiGLU.
Model transformer(int channels, AttentionShape shape);

std::vector<Case> board_size_cases();
std::vector<Case> channel_count_cases();
// Graphs wired at random, most of which defeat folding and fusion somewhere.
std::vector<Case> large_tile_cases();
std::vector<Case> attention_cases();
std::vector<Case> graph_cases();
std::vector<Case> extreme_weight_cases();

// Planes, the 3x3 convolution "first", a ReLU, and the 3x3 convolution "second", with no biases.
Model two_convolutions(int channels);
// The same, where one channel between them is `factor` times larger and weighs that much less.
// If `exposed`, those channels are an output too, so they cannot be rescaled.
Model with_outlying_channel(float factor, bool exposed);

}  // namespace keima
