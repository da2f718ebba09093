#pragma once

#include <string>

#include "base/random.h"
#include "net/graph/model.h"

namespace keima {

// Adds nodes with freshly initialised weights. Each call returns the new node's index.
class ModelBuilder {
 public:
  explicit ModelBuilder(uint64_t seed) : random_(seed) {}

  int planes(int channels);
  int globals(int channels);
  // `gain` scales the initial weights, from a size that keeps the variance through a ReLU.
  int conv(const std::string& name, int input, int channels, int kernel, float gain = 1);
  int linear(const std::string& name, int input, int channels, float gain = 1);
  int norm(const std::string& name, int input, float gain = 1);
  int relu(const std::string& name, int input);
  int add(const std::string& name, int a, int b);
  int pool(const std::string& name, int input);
  int broadcast(const std::string& name, int spatial, int vector);
  // Any kind of node.
  int push(const Node& node, float gain = 1);
  void output(const std::string& name, int node);

  const Model& model() const { return model_; }
  int width(int node) const { return model_.nodes[node].channels; }
  Tensor& tensor(int node, std::string_view part) {
    return model_.tensor(model_.nodes[node], part);
  }

 private:
  Model model_;
  Random random_;
};

}  // namespace keima
