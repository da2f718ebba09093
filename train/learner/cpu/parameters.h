#pragma once

#include <string>
#include <vector>

#include "net/backend/cpu/layout.h"
#include "net/graph/model.h"

namespace keima::cpu {

// One of a Model's tensors within a flat buffer, as [taps, inputs, outputs]. The channels are
// padded with zeros, which training leaves alone. A vector has one tap and one input.
struct Parameter {
  enum class Kind : uint8_t { filter, matrix, vector, statistic };

  std::string name;
  std::vector<int64_t> shape;  // The Model's.
  Kind kind = Kind::vector;
  size_t offset = 0;
  size_t taps = 1;
  size_t inputs = 1;
  size_t outputs = 0;

  size_t size() const { return taps * inputs * outputs; }
};

// Null where a node has no such tensor.
struct NodeParameters {
  const Parameter* weight = nullptr;
  const Parameter* bias = nullptr;
  const Parameter* mean = nullptr;
  const Parameter* variance = nullptr;
};

// Weights, gradients and moments all use these places.
class Parameters {
 public:
  explicit Parameters(const Model& model);
  Parameters(const Parameters&) = delete;
  Parameters& operator=(const Parameters&) = delete;

  const std::vector<Parameter>& all() const { return all_; }
  const NodeParameters& of(int node) const { return by_node_[node]; }
  size_t size() const { return size_; }

  enum class Which : uint8_t { all, trainable };
  // These two use the names PREFIX + NAME. Reading throws an Error if one is missing, misshapen or
  // not finite.
  Floats read(const TensorMap& tensors, const std::string& prefix, Which which) const;
  void write(const Floats& buffer, const std::string& prefix, Which which,
             TensorMap& tensors) const;

 private:
  std::vector<Parameter> all_;
  std::vector<NodeParameters> by_node_;
  size_t size_ = 0;
};

}  // namespace keima::cpu
