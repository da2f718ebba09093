#pragma once

#include <ATen/core/Tensor.h>

#include <map>
#include <string>
#include <vector>

#include "net/backend/backend.h"
#include "net/graph/model.h"

namespace keima {

// All that inference depends on, except for the weights. A run's generations have equal ones.
struct Structure {
  Model model;  // It has no tensors but the rotary frequencies, from which tables are cached.
  at::ScalarType spatial_type = at::kFloat;
  bool fuse = false;

  bool operator==(const Structure&) const = default;
};

// Where each of a structure's tensors lies in one buffer of bytes, so that one copy moves them all.
class WeightLayout {
 public:
  explicit WeightLayout(const Structure& structure);

  at::Tensor allocate(at::Device device) const;
  // A convolution's weight is channels last.
  at::Tensor view(const at::Tensor& buffer, const std::string& name) const;

 private:
  struct Place {
    int64_t offset;
    std::vector<int64_t> shape;
    at::ScalarType type;
  };

  std::map<std::string, Place> places_;
  int64_t size_ = 0;
};

struct PackedNetwork {
  Structure structure;
  at::Tensor weights;  // On the CPU, in the structure's layout.
};

// Folds the normalisation and converts the weights. For fp16 it also scales the activations down.
PackedNetwork pack_network(const Model& model, Precision precision, bool fuse);

}  // namespace keima
