#pragma once

#include <string>
#include <vector>

#include "net/format/katago/tokens.h"
#include "net/graph/model.h"

namespace keima::katago {

// Reads a file's layers into a Model's nodes. Each call takes the new node's name and its input,
// and gives its index.
class Layers {
 public:
  Layers(Tokens& tokens, int version, Model& model)
      : tokens_(tokens), version_(version), model_(model) {}

  int width(int node) const { return model_.nodes[node].channels; }
  // The file's own name for the part that is being read.
  const std::string& place() const { return place_; }
  void read_name() { place_ = shown(tokens_.word()); }

  int conv(const std::string& name, int input);
  // A linear layer on a vector, or on each point.
  int matrix(const std::string& name, int input);
  // The two halves of that. `kernel` is 1 for points, and 0 for a vector.
  Tensor read_matrix(int inputs, int kernel);
  int add_matrix(const std::string& name, int input, Tensor weight);
  int with_bias(int layer);
  int norm(const std::string& name, int input);
  int activation(const std::string& name, int input);
  int transformer_norm(const std::string& name, int input);
  int final_rms_norm(const std::string& name, int input);

  // These read nothing.
  int add(Node node);
  int with_tensor(int node, std::string_view part, Tensor tensor);
  // Replaces a layer's outputs with these weighted sums of them.
  int mix_outputs(int layer, const std::vector<std::vector<float>>& sums);

 private:
  int read_channels(const char* meaning) { return tokens_.whole(meaning, 1, kMaxChannels); }
  void expect_width(int node);
  Tensor read_weight(int inputs, int outputs, int kernel);
  Tensor read_vector(int channels) { return {{channels}, tokens_.floats(channels)}; }

  Tokens& tokens_;
  int version_;
  Model& model_;
  std::string place_ = "the header";
};

}  // namespace keima::katago
