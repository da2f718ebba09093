#pragma once

#include "net/format/katago/layers.h"

namespace keima::katago {

// Reads the blocks of a trunk. As in Layers, calls take a name and an input, and give a node.
class Blocks {
 public:
  Blocks(Tokens& tokens, Layers& layers) : tokens_(tokens), layers_(layers) {}

  int stack(const std::string& name, int input, int count);
  int norm_and_activation(const std::string& name, int input);
  // A convolution, its norm and activation, and their pooling.
  int pooled(const std::string& name, int input, Op pool);
  // Adds a linear layer of the vector at every point.
  int with_board_bias(const std::string& name, int spatial, int vector);

 private:
  int branch(const std::string& kind, const std::string& name, int input);
  int two_convolutions(const std::string& name, int input, bool pools);
  int bottleneck(const std::string& name, int input);
  int attention(const std::string& name, int input);
  int feed_forward(const std::string& name, int input);
  // For each head of the keys: [width / 2, 2].
  std::vector<float> rotary_frequencies(const AttentionShape& shape, bool learnt);
  int rotated(const std::string& name, int input, const std::vector<float>& frequencies, int width);
  void expect_width(int node, int channels) const;

  Tokens& tokens_;
  Layers& layers_;
};

}  // namespace keima::katago
