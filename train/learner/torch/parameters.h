#pragma once

#include <ATen/core/Tensor.h>

#include <map>
#include <string>
#include <vector>

#include "net/graph/model.h"

namespace keima {

// Places a Model's tensors in one flat buffer, so that an update of them all is a few long loops.
// In order, it holds filters (the weights of 3x3 convolutions), the other matrices, the trainable
// vectors and the running statistics. Gradients and moments use the same places, and stop short of
// the statistics.
class ParameterLayout {
 public:
  // Adjacent filters of one shape, as matrices with a row for each output channel.
  struct FilterStack {
    int64_t offset = 0;
    int64_t count = 0;
    int64_t rows = 0;
    int64_t columns = 0;
  };

  explicit ParameterLayout(const Model& model);

  int64_t filters_end() const { return filters_end_; }
  int64_t matrices_end() const { return matrices_end_; }
  int64_t trainable_end() const { return trainable_end_; }
  int64_t size() const { return size_; }
  const std::vector<FilterStack>& filter_stacks() const { return filter_stacks_; }

  bool is_trainable(const std::string& name) const;
  // The named tensor within a buffer. Convolutions' weights are stored channels last.
  at::Tensor view(const at::Tensor& buffer, const std::string& name) const;

  // Makes a buffer of `size` elements from the tensors named PREFIX + NAME. Throws an Error if one
  // is missing, misshapen or not finite.
  at::Tensor read(const TensorMap& tensors, const std::string& prefix, int64_t size,
                  at::Device device) const;
  void write(const at::Tensor& buffer, const std::string& prefix, TensorMap& tensors) const;

 private:
  struct Place {
    int64_t offset = 0;
    std::vector<int64_t> shape;
  };

  void append(const std::vector<TensorSpec>& specs);

  std::map<std::string, Place> places_;
  std::vector<FilterStack> filter_stacks_;
  int64_t filters_end_ = 0;
  int64_t matrices_end_ = 0;
  int64_t trainable_end_ = 0;
  int64_t size_ = 0;
};

}  // namespace keima
