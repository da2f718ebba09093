#include "train/learner/cpu/parameters.h"

#include "train/learner/learner_state.h"
#include "train/learner/learning_rule.h"

namespace keima::cpu {
namespace {

Parameter describe(const Node& node, const TensorSpec& spec, size_t offset) {
  Parameter parameter{.name = spec.name, .shape = spec.shape, .offset = offset};
  parameter.outputs = padded(spec.shape[0]);
  if (spec.shape.size() == 1) {
    parameter.kind = spec.trainable ? Parameter::Kind::vector : Parameter::Kind::statistic;
    return parameter;
  }
  parameter.inputs = padded(spec.shape[1]);
  if (spec.shape.size() == 4) parameter.taps = spec.shape[2] * spec.shape[3];
  parameter.kind = Muon::trains(node) ? Parameter::Kind::filter : Parameter::Kind::matrix;
  return parameter;
}

// Calls visit(place in the buffer) for each element, in the Model's order.
template <typename Visit>
void for_each_place(const Parameter& parameter, const Visit& visit) {
  const int64_t inputs = parameter.shape.size() > 1 ? parameter.shape[1] : 1;
  for (int64_t output = 0; output < parameter.shape[0]; ++output) {
    for (int64_t input = 0; input < inputs; ++input) {
      for (size_t tap = 0; tap < parameter.taps; ++tap)
        visit(parameter.offset + (tap * parameter.inputs + input) * parameter.outputs + output);
    }
  }
}

bool is_among(const Parameter& parameter, Parameters::Which which) {
  return which == Parameters::Which::all || parameter.kind != Parameter::Kind::statistic;
}

}  // namespace

Parameters::Parameters(const Model& model) {
  std::vector<size_t> ends;
  for (const Node& node : model.nodes) {
    for (const TensorSpec& spec : tensor_specs(model, node))
      size_ += all_.emplace_back(describe(node, spec, size_)).size();
    ends.push_back(all_.size());
  }
  for (size_t node = 0, next = 0; node < ends.size(); ++node) {
    NodeParameters& own = by_node_.emplace_back();
    for (; next < ends[node]; ++next) {
      const Parameter* parameter = &all_[next];
      if (parameter->name.ends_with(".weight")) own.weight = parameter;
      if (parameter->name.ends_with(".bias")) own.bias = parameter;
      if (parameter->name.ends_with(".mean")) own.mean = parameter;
      if (parameter->name.ends_with(".variance")) own.variance = parameter;
    }
  }
}

Floats Parameters::read(const TensorMap& tensors, const std::string& prefix, Which which) const {
  Floats buffer(size_);
  for (const Parameter& parameter : all_) {
    if (!is_among(parameter, which)) continue;
    const float* next = checked_values(tensors, prefix + parameter.name, parameter.shape).data();
    for_each_place(parameter, [&](size_t place) { buffer[place] = *next++; });
  }
  return buffer;
}

void Parameters::write(const Floats& buffer, const std::string& prefix, Which which,
                       TensorMap& tensors) const {
  for (const Parameter& parameter : all_) {
    if (!is_among(parameter, which)) continue;
    Tensor& tensor = tensors[prefix + parameter.name] = {parameter.shape, {}};
    for_each_place(parameter, [&](size_t place) { tensor.values.push_back(buffer[place]); });
  }
}

}  // namespace keima::cpu
