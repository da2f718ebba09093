#include "tests/net/reference/reference.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/random.h"

namespace keima {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// A vector is a board of one point, so a linear layer is a convolution.
struct Value {
  Value(int row_count, int board_height, int board_width, int channel_count)
      : rows(row_count),
        height(board_height),
        width(board_width),
        channels(channel_count),
        data(static_cast<size_t>(rows) * height * width * channels) {}

  size_t index(int row, int y, int x, int c) const {
    return ((static_cast<size_t>(row) * height + y) * width + x) * channels + c;
  }
  double at(int row, int y, int x, int c) const { return data[index(row, y, x, c)]; }

  int rows;
  int height;
  int width;
  int channels;
  std::vector<double> data;
};

// Sets every element to element(row, y, x, channel).
template <typename Element>
Value tabulate(Value value, const Element& element) {
  for (int row = 0; row < value.rows; ++row) {
    for (int y = 0; y < value.height; ++y) {
      for (int x = 0; x < value.width; ++x) {
        for (int c = 0; c < value.channels; ++c) {
          value.data[value.index(row, y, x, c)] = element(row, y, x, c);
        }
      }
    }
  }
  return value;
}

Value convolve(const Model& model, const Node& node, const Value& in, int kernel) {
  const std::vector<float>& weight = model.tensor(node, "weight").values;
  const std::vector<float> bias =
      node.bias ? model.tensor(node, "bias").values : std::vector<float>(node.channels);
  const Value out(in.rows, in.height, in.width, node.channels);
  return tabulate(out, [&](int row, int y, int x, int c) {
    double sum = bias[c];
    for (int ky = 0; ky < kernel; ++ky) {
      for (int kx = 0; kx < kernel; ++kx) {
        const int from_y = y + ky - kernel / 2;
        const int from_x = x + kx - kernel / 2;
        if (from_y < 0 || from_y >= in.height || from_x < 0 || from_x >= in.width) continue;
        for (int i = 0; i < in.channels; ++i) {
          sum += weight[((c * in.channels + i) * kernel + ky) * kernel + kx] *
                 in.at(row, from_y, from_x, i);
        }
      }
    }
    return sum;
  });
}

struct Moments {
  double mean = 0;
  double variance = 0;
};

Moments batch_moments(const Value& in, int channel) {
  const double count = static_cast<double>(in.data.size()) / in.channels;
  Moments moments;
  for (size_t i = channel; i < in.data.size(); i += in.channels) moments.mean += in.data[i] / count;
  for (size_t i = channel; i < in.data.size(); i += in.channels) {
    moments.variance += std::pow(in.data[i] - moments.mean, 2) / count;
  }
  return moments;
}

Value normalise(const Model& model, const Node& node, Value value, Statistics statistics) {
  for (int c = 0; c < value.channels; ++c) {
    const auto part = [&](const char* name) -> double {
      return model.tensor(node, name).values[c];
    };
    const Moments moments = statistics == Statistics::batch
                                ? batch_moments(value, c)
                                : Moments{part("mean"), part("variance")};
    const double scale = part("weight") / std::sqrt(moments.variance + kNormEpsilon);
    const double bias = part("bias");
    for (size_t i = c; i < value.data.size(); i += value.channels) {
      value.data[i] = (value.data[i] - moments.mean) * scale + bias;
    }
  }
  return value;
}

Value pool(const Value& in) {
  return tabulate(Value(in.rows, 1, 1, 2 * in.channels), [&](int row, int, int, int c) {
    double sum = 0;
    double maximum = -kInfinity;
    for (int y = 0; y < in.height; ++y) {
      for (int x = 0; x < in.width; ++x) {
        sum += in.at(row, y, x, c % in.channels);
        maximum = std::max(maximum, in.at(row, y, x, c % in.channels));
      }
    }
    return c < in.channels ? sum / (in.height * in.width) : maximum;
  });
}

Value evaluate(const Model& model, const Node& node, const std::vector<Value>& values,
               const InputRows& input, Statistics statistics) {
  const auto in = [&](int i) -> const Value& { return values[node.inputs[i]]; };
  switch (node.op) {
    case Op::planes:
      return tabulate(Value(input.count, input.height, input.width, node.channels),
                      [&](int row, int y, int x, int c) {
                        return (input.planes[(row * input.height + y) * input.width + x] >> c) & 1U;
                      });
    case Op::globals:
      return tabulate(Value(input.count, 1, 1, node.channels), [&](int row, int, int, int c) {
        return input.globals[row * node.channels + c];
      });
    case Op::conv:
      return convolve(model, node, in(0), node.kernel);
    case Op::linear:
      return convolve(model, node, in(0), 1);
    case Op::norm:
      return normalise(model, node, in(0), statistics);
    case Op::relu:
      return tabulate(in(0), [&](auto... place) { return std::max(in(0).at(place...), 0.0); });
    case Op::add:
      return tabulate(in(0),
                      [&](auto... place) { return in(0).at(place...) + in(1).at(place...); });
    case Op::broadcast:
      return tabulate(in(0), [&](int row, int y, int x, int c) {
        return in(0).at(row, y, x, c) + in(1).at(row, 0, 0, c);
      });
    case Op::pool:
      break;
  }
  return pool(in(0));
}

double random_element(const Node& node, const TensorSpec& spec, size_t size, Random& random) {
  if (spec.shape.size() > 1) {
    return random.normal() * std::sqrt(node.channels / static_cast<double>(size));
  }
  const bool is_scale = spec.name.ends_with(".weight") || spec.name.ends_with(".variance");
  return is_scale ? 0.5 + random.uniform() : 0.3 * random.normal();
}

}  // namespace

std::vector<std::vector<double>> reference_outputs(const Model& model, const InputRows& input,
                                                   Statistics statistics) {
  std::vector<Value> values;
  values.reserve(model.nodes.size());
  for (const Node& node : model.nodes) {
    values.push_back(evaluate(model, node, values, input, statistics));
  }
  std::vector<std::vector<double>> outputs;
  outputs.reserve(model.outputs.size());
  for (const Output& output : model.outputs) outputs.push_back(values[output.node].data);
  return outputs;
}

Model with_random_tensors(Model model, uint64_t seed) {
  Random random(seed);
  for (const Node& node : model.nodes) {
    for (const TensorSpec& spec : tensor_specs(model, node)) {
      std::vector<float>& values = model.tensors.at(spec.name).values;
      for (float& value : values) {
        value = static_cast<float>(random_element(node, spec, values.size(), random));
      }
    }
  }
  return model;
}

InputRows random_rows(const Model& model, int width, int height, int count, uint64_t seed) {
  Random random(seed);
  InputRows rows{width, height, count, {}, {}};
  rows.planes.resize(static_cast<size_t>(count) * height * width);
  rows.globals.resize(static_cast<size_t>(count) * model.input_channels(Op::globals));
  const int unused_bits = 64 - model.input_channels(Op::planes);
  for (uint32_t& point : rows.planes) point = (random.next() >> unused_bits) | 1U;
  for (float& global : rows.globals) global = static_cast<float>(2 * random.uniform() - 1);
  return rows;
}

double relative_error(const std::vector<float>& actual, const std::vector<double>& expected) {
  if (actual.size() != expected.size()) return kInfinity;
  double difference = 0;
  double magnitude = std::numeric_limits<double>::min();
  for (size_t i = 0; i < actual.size(); ++i) {
    if (!std::isfinite(actual[i])) return kInfinity;
    difference = std::max(difference, std::abs(actual[i] - expected[i]));
    magnitude = std::max(magnitude, std::abs(expected[i]));
  }
  return difference / magnitude;
}

double relative_error(const std::vector<std::vector<float>>& actual,
                      const std::vector<std::vector<double>>& expected) {
  if (actual.size() != expected.size()) return kInfinity;
  std::vector<float> all_actual;
  std::vector<double> all_expected;
  for (size_t i = 0; i < actual.size(); ++i) {
    if (actual[i].size() != expected[i].size()) return kInfinity;
    all_actual.insert(all_actual.end(), actual[i].begin(), actual[i].end());
    all_expected.insert(all_expected.end(), expected[i].begin(), expected[i].end());
  }
  return relative_error(all_actual, all_expected);
}

}  // namespace keima
