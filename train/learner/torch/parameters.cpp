#include "train/learner/torch/parameters.h"

#include <ATen/ops/zeros.h>
#include <c10/util/accumulate.h>

#include "net/backend/torch/graph.h"
#include "train/learner/learner_state.h"
#include "train/learner/learning_rule.h"

namespace keima {
namespace {

// A cache line, which vector loads on CPUs and GPUs both want.
constexpr int64_t kAlignment = 16;

}  // namespace

ParameterLayout::ParameterLayout(const Model& model) {
  std::map<std::vector<int64_t>, std::vector<TensorSpec>> filters_by_shape;
  std::vector<TensorSpec> matrices;
  std::vector<TensorSpec> vectors;
  std::vector<TensorSpec> statistics;
  for (const Node& node : model.nodes) {
    for (const TensorSpec& spec : tensor_specs(model, node)) {
      if (spec.shape.size() == 1) {
        (spec.trainable ? vectors : statistics).push_back(spec);
      } else {
        (Muon::trains(node) ? filters_by_shape[spec.shape] : matrices).push_back(spec);
      }
    }
  }

  for (const auto& [shape, filters] : filters_by_shape) {
    const int64_t columns = c10::multiply_integers(shape) / shape[0];
    filter_stacks_.push_back({size_, std::ssize(filters), shape[0], columns});
    append(filters);
  }
  filters_end_ = size_;
  for (const TensorSpec& spec : matrices) append({spec});
  matrices_end_ = size_;
  for (const TensorSpec& spec : vectors) append({spec});
  trainable_end_ = size_;
  for (const TensorSpec& spec : statistics) append({spec});
}

void ParameterLayout::append(const std::vector<TensorSpec>& specs) {
  for (const TensorSpec& spec : specs) {
    places_[spec.name] = {size_, spec.shape};
    size_ += c10::multiply_integers(spec.shape);
  }
  size_ = (size_ + kAlignment - 1) / kAlignment * kAlignment;
}

bool ParameterLayout::is_trainable(const std::string& name) const {
  return places_.at(name).offset < trainable_end_;
}

at::Tensor ParameterLayout::view(const at::Tensor& buffer, const std::string& name) const {
  const auto& [offset, shape] = places_.at(name);
  const at::Tensor elements = buffer.narrow(0, offset, c10::multiply_integers(shape));
  if (shape.size() < 4) return elements.view(shape);
  return elements.view({shape[0], shape[2], shape[3], shape[1]}).permute({0, 3, 1, 2});
}

at::Tensor ParameterLayout::read(const TensorMap& tensors, const std::string& prefix, int64_t size,
                                 at::Device device) const {
  const at::Tensor buffer = at::zeros({size});
  for (const auto& [name, place] : places_) {
    if (place.offset >= size) continue;
    view(buffer, name)
        .copy_(upload(checked_values(tensors, prefix + name, place.shape), place.shape, at::kCPU));
  }
  return buffer.to(device);
}

void ParameterLayout::write(const at::Tensor& buffer, const std::string& prefix,
                            TensorMap& tensors) const {
  const at::Tensor on_cpu = buffer.cpu();
  for (const auto& [name, place] : places_) {
    if (place.offset >= buffer.numel()) continue;
    Tensor& tensor = tensors[prefix + name];
    tensor.shape = place.shape;
    download(view(on_cpu, name), tensor.values);
  }
}

}  // namespace keima
