#include "net/backend/cpu/equalisation.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

namespace keima::cpu {
namespace {

// A layer may have this many times the int16 error of one with even channels.
constexpr double kMaxErrorGain = 8;
// Far enough to tame any outlier that training makes, and far from the ends of a float's range.
constexpr double kMaxShift = 16;

using Powers = std::vector<double>;  // A mean square for each channel.

double square(double x) { return x * x; }
double sum(const Powers& powers) { return std::accumulate(powers.begin(), powers.end(), 0.0); }
bool is_layer(const Node& node) { return node.op == Op::conv || node.op == Op::linear; }

// For a narrow 1x1 convolution, quantising its input would cost more than it saves.
bool gains_from_int16(const Model& model, const Node& node) {
  if (node.op != Op::conv) return false;
  const Node& input = model.nodes[node.inputs[0]];
  return node.kernel == 1 ? input.channels >= 48 && node.channels >= 32 : input.op != Op::planes;
}

// Whether a positive factor on a channel of its inputs comes out as the same factor.
bool passes_factors_on(Op op) {
  return op == Op::relu || op == Op::add || op == Op::broadcast || is_pool(op);
}

// For each input channel, the sum of the squares of its weights to one output channel.
Powers filter_powers(const Tensor& weight, size_t output) {
  Powers powers(weight.shape[1]);
  const size_t taps = weight.values.size() / weight.shape[0] / powers.size();
  const float* value = &weight.values[output * powers.size() * taps];
  for (double& power : powers) {
    for (size_t tap = 0; tap < taps; ++tap) power += square(*value++);
  }
  return powers;
}

double response(const Powers& filter, const Powers& input) {
  return std::inner_product(filter.begin(), filter.end(), input.begin(), 0.0);
}

double predict_power(const Model& model, const std::vector<Powers>& powers, const Node& node,
                     size_t c) {
  const auto input = [&](int i) -> const Powers& { return powers[node.inputs[i]]; };
  const auto part = [&](const char* name) -> double { return model.tensor(node, name).values[c]; };
  switch (node.op) {
    case Op::planes:
    case Op::globals:
      break;
    case Op::conv:
    case Op::linear:
      return response(filter_powers(model.tensor(node, "weight"), c), input(0)) +
             (node.bias ? square(part("bias")) : 0);
    case Op::norm:
      return square(part("weight")) * input(0)[c] / (part("variance") + kNormEpsilon) +
             square(part("bias"));
    case Op::rms_norm:
    case Op::board_rms_norm:
      return square(part("weight")) * input(0)[c] / (sum(input(0)) / node.channels + node.epsilon) +
             (node.bias ? square(part("bias")) : 0);
    case Op::multiply:
      return input(0)[c] * input(1)[c];
    case Op::rotate:
      return (input(0)[c] + input(0)[c ^ 1]) / 2;
    case Op::attention: {
      const AttentionShape shape = attention_shape(model, node);
      const size_t head = c / shape.value_width / (shape.heads / shape.key_heads);
      return input(2)[head * shape.value_width + c % shape.value_width];
    }
    case Op::relu:
    case Op::mish:
    case Op::silu:
      return input(0)[c] / 2;
    case Op::add:
    case Op::broadcast:
      return input(0)[c] + input(1)[c];
    case Op::pool:
    case Op::sized_pool:
    case Op::mean_pool:
      return input(0)[c % input(0).size()];
  }
  return 1;
}

// Every node's powers, were all inputs of size 1 and all terms of a sum independent.
std::vector<Powers> predict_powers(const Model& model) {
  std::vector<Powers> powers;
  for (const Node& node : model.nodes) {
    Powers own(node.channels);
    for (size_t c = 0; c < own.size(); ++c) own[c] = predict_power(model, powers, node, c);
    powers.push_back(std::move(own));
  }
  return powers;
}

// How much noise of power 1 in each input channel adds to the outputs, relative to their power.
Powers sensitivities(const Model& model, const Node& layer, const Powers& input) {
  Powers result(input.size());
  for (int output = 0; output < layer.channels; ++output) {
    const Powers filter = filter_powers(model.tensor(layer, "weight"), output);
    const double signal = response(filter, input);
    if (signal == 0) continue;
    for (size_t c = 0; c < result.size(); ++c) result[c] += filter[c] / signal / layer.channels;
  }
  return result;
}

// Values joined by operations that commute with a positive factor, so that they must share it.
struct Family {
  bool fixed = false;  // It holds an input, an output, or what a curve reads or gives.
  int channels = 0;    // Of its narrowest member. Those after a pool repeat them.
  // Each channel's share of the total, summed over the int16 layers that read the family.
  Powers power;
  Powers sensitivity;

  // The noise is the total power times the total sensitivity, which is least when shares match.
  int shift(size_t channel) const {
    if (fixed || power.empty()) return 0;
    channel %= channels;
    const double exponent = std::log2(sensitivity[channel] / power[channel]) / 4;
    // Truncation leaves alone a channel that is nearly right.
    return std::isnan(exponent) ? 0 : static_cast<int>(std::clamp(exponent, -kMaxShift, kMaxShift));
  }
};

// Names each node's family by one of its members.
std::vector<int> find_families(const Model& model) {
  std::vector<int> names(model.nodes.size());
  std::iota(names.begin(), names.end(), 0);
  for (size_t index = 0; index < names.size(); ++index) {
    const Node& node = model.nodes[index];
    if (!passes_factors_on(node.op)) continue;
    for (const int input : node.inputs) {
      std::ranges::replace(names, int{names[index]}, int{names[input]});
    }
  }
  return names;
}

void add_shares(const Powers& powers, int channels, Powers& shares) {
  shares.resize(channels);
  const double total = sum(powers);
  for (size_t c = 0; c < powers.size(); ++c) shares[c % channels] += powers[c] / total;
}

std::vector<Family> survey(const Model& model, const std::vector<int>& names) {
  const std::vector<Powers> powers = predict_powers(model);
  std::vector<Family> families(names.size());
  for (const Output& output : model.outputs) families[names[output.node]].fixed = true;
  for (size_t index = 0; index < names.size(); ++index) {
    const Node& node = model.nodes[index];
    Family& family = families[names[index]];
    const bool takes_any_factors =
        is_layer(node) || node.op == Op::norm || passes_factors_on(node.op);
    family.fixed |= !takes_any_factors && !is_rms_norm(node.op);
    for (const int input : node.inputs) families[names[input]].fixed |= !takes_any_factors;
    family.channels = std::gcd(family.channels, node.channels);
  }
  for (const Node& node : model.nodes) {
    if (!gains_from_int16(model, node) || families[names[node.inputs[0]]].fixed) continue;
    Family& family = families[names[node.inputs[0]]];
    const Powers& input = powers[node.inputs[0]];
    add_shares(input, family.channels, family.power);
    add_shares(sensitivities(model, node, input), family.channels, family.sensitivity);
  }
  return families;
}

std::vector<int> shifts(const Family& family, int channels) {
  std::vector<int> result(channels);
  for (int c = 0; c < channels; ++c) result[c] = family.shift(c);
  return result;
}

void rescale_layer(Model& model, const Node& layer, std::span<const int> input,
                   std::span<const int> output) {
  const auto is_zero = [](int shift) { return shift == 0; };
  if (std::ranges::all_of(input, is_zero) && std::ranges::all_of(output, is_zero)) return;
  std::vector<float>& weights = model.tensor(layer, "weight").values;
  const size_t taps = weights.size() / output.size() / input.size();
  float* weight = weights.data();
  for (size_t c = 0; c < output.size(); ++c) {
    for (const int shift : input) {
      const float factor = std::ldexp(1.0F, output[c] - shift);
      for (size_t tap = 0; tap < taps; ++tap) *weight++ *= factor;
    }
    if (layer.bias) model.tensor(layer, "bias").values[c] *= std::ldexp(1.0F, output[c]);
  }
}

void rescale_norm(Model& model, const Node& norm, std::span<const int> input,
                  std::span<const int> output) {
  for (size_t c = 0; c < output.size(); ++c) {
    if (norm.op == Op::norm) model.tensor(norm, "mean").values[c] *= std::ldexp(1.0F, input[c]);
    model.tensor(norm, "weight").values[c] *= std::ldexp(1.0F, output[c] - input[c]);
    if (norm.op == Op::norm || norm.bias)
      model.tensor(norm, "bias").values[c] *= std::ldexp(1.0F, output[c]);
  }
}

}  // namespace

void equalise_channels(Model& model) {
  const std::vector<int> names = find_families(model);
  const std::vector<Family> families = survey(model, names);
  const auto shifts_of = [&](size_t node) {
    return shifts(families[names[node]], model.nodes[node].channels);
  };
  for (size_t index = 0; index < names.size(); ++index) {
    const Node& node = model.nodes[index];
    if (is_layer(node)) {
      rescale_layer(model, node, shifts_of(node.inputs[0]), shifts_of(index));
    } else if (node.op == Op::norm || is_rms_norm(node.op)) {
      rescale_norm(model, node, shifts_of(node.inputs[0]), shifts_of(index));
    }
  }
}

std::vector<int> nodes_fit_for_int16(const Model& model) {
  const std::vector<Powers> powers = predict_powers(model);
  std::vector<int> fit;
  for (int index = 0; index < model.nodes.size(); ++index) {
    const Node& node = model.nodes[index];
    if (node.op == Op::attention) fit.push_back(index);
    if (!gains_from_int16(model, node)) continue;
    const Powers& input = powers[node.inputs[0]];
    const double mean_power = sum(input) / static_cast<double>(input.size());
    const double noise = mean_power * sum(sensitivities(model, node, input));
    if (noise <= square(kMaxErrorGain)) fit.push_back(index);
  }
  return fit;
}

}  // namespace keima::cpu
