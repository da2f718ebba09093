#include "tests/net/reference/reference.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <limits>

#include "base/random.h"
#include "net/graph/model_builder.h"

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

Value pool(const Node& node, const Value& in) {
  const double size = (std::sqrt(in.height * in.width) - 14) / 10;
  return tabulate(Value(in.rows, 1, 1, node.channels), [&](int row, int, int, int c) {
    double mean = 0;
    double maximum = -kInfinity;
    for (int y = 0; y < in.height; ++y) {
      for (int x = 0; x < in.width; ++x) {
        mean += in.at(row, y, x, c % in.channels) / (in.height * in.width);
        maximum = std::max(maximum, in.at(row, y, x, c % in.channels));
      }
    }
    if (c < in.channels) return mean;
    if (node.op == Op::pool) return maximum;
    if (c < 2 * in.channels) return mean * size;
    return node.op == Op::sized_pool ? maximum : mean * (size * size - 0.1);
  });
}

Value rms_normalise(const Model& model, const Node& node, Value value) {
  const size_t span = value.channels * (node.op == Op::rms_norm ? 1 : value.height * value.width);
  const std::vector<float>& weight = model.tensor(node, "weight").values;
  const std::vector<float> bias =
      node.bias ? model.tensor(node, "bias").values : std::vector<float>(node.channels);
  for (size_t first = 0; first < value.data.size(); first += span) {
    double square = 0;
    for (size_t i = first; i < first + span; ++i)
      square += std::pow(value.data[i], 2) / static_cast<double>(span);
    for (size_t i = first; i < first + span; ++i)
      value.data[i] = value.data[i] / std::sqrt(square + node.epsilon) * weight[i % node.channels] +
                      bias[i % node.channels];
  }
  return value;
}

Value rotate(const std::vector<float>& frequencies, const Value& in) {
  return tabulate(in, [&](int row, int y, int x, int c) {
    const int even = c - c % 2;
    const double angle = x * double{frequencies[even]} + y * double{frequencies[even + 1]};
    const auto turned =
        std::complex(in.at(row, y, x, even), in.at(row, y, x, even + 1)) * std::polar(1.0, angle);
    return c == even ? turned.real() : turned.imag();
  });
}

Value attend(const Node& node, const Value& queries, const Value& keys, const Value& values) {
  const int points = queries.height * queries.width;
  const int key_width = queries.channels / node.heads;
  const int value_width = node.channels / node.heads;
  const int sharers = queries.channels / keys.channels;
  Value out(queries.rows, queries.height, queries.width, node.channels);
  for (int task = 0; task < queries.rows * points * node.heads; ++task) {
    const int head = task % node.heads;
    const int point = task / node.heads % points;
    const int row = task / node.heads / points;
    std::vector<double> weights(points);
    for (int other = 0; other < points; ++other) {
      for (int i = 0; i < key_width; ++i)
        weights[other] += queries.at(row, 0, point, head * key_width + i) *
                          keys.at(row, 0, other, head / sharers * key_width + i) /
                          std::sqrt(key_width);
    }
    const double top = std::ranges::max(weights);
    double total = 0;
    for (double& weight : weights) total += weight = std::exp(weight - top);
    for (int other = 0; other < points; ++other) {
      for (int i = 0; i < value_width; ++i)
        out.data[out.index(row, 0, point, head * value_width + i)] +=
            weights[other] / total * values.at(row, 0, other, head / sharers * value_width + i);
    }
  }
  return out;
}

double activate(Op op, double x) {
  if (op == Op::relu) return std::max(x, 0.0);
  return op == Op::mish ? x * std::tanh(std::log1p(std::exp(x))) : x / (1 + std::exp(-x));
}

Value evaluate(const Model& model, const Node& node, const std::vector<Value>& values,
               const InputRows& input, Statistics statistics) {
  const auto in = [&](int i) -> const Value& { return values[node.inputs[i]]; };
  switch (node.op) {
    case Op::planes:
      return tabulate(
          Value(input.count, input.height, input.width, node.channels),
          [&](int row, int y, int x, int c) {
            const int board = row * ((node.channels + 31) / 32) + c / 32;
            return (input.planes[(board * input.height + y) * input.width + x] >> c % 32) & 1U;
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
    case Op::mish:
    case Op::silu:
      return tabulate(in(0), [&](auto... place) { return activate(node.op, in(0).at(place...)); });
    case Op::multiply:
      return tabulate(in(0),
                      [&](auto... place) { return in(0).at(place...) * in(1).at(place...); });
    case Op::rms_norm:
    case Op::board_rms_norm:
      return rms_normalise(model, node, in(0));
    case Op::rotate:
      return rotate(model.tensor(node, "frequencies").values, in(0));
    case Op::attention:
      return attend(node, in(0), in(1), in(2));
    case Op::add:
      return tabulate(in(0),
                      [&](auto... place) { return in(0).at(place...) + in(1).at(place...); });
    case Op::broadcast:
      return tabulate(in(0), [&](int row, int y, int x, int c) {
        return in(0).at(row, y, x, c) + in(1).at(row, 0, 0, c);
      });
    case Op::pool:
    case Op::sized_pool:
    case Op::mean_pool:
      break;
  }
  return pool(node, in(0));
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

Model network_with_planes(int planes) {
  constexpr int kWidth = 20;
  ModelBuilder net(1);
  const int input = net.planes(planes);
  int trunk = net.linear("globals.linear", net.globals(3), kWidth);
  trunk = net.broadcast("stem", net.conv("1x1", input, kWidth, 1), trunk);
  trunk = net.add("with 3x3", trunk, net.conv("3x3", input, kWidth, 3));
  trunk = net.add("with 5x5", trunk, net.conv("5x5", input, kWidth, 5));
  const int pooled = net.pool("pool", trunk);
  for (const char* name : {"policy", "ownership"}) net.output(name, net.conv(name, trunk, 1, 1));
  for (const char* name : {"pass", "score"}) net.output(name, net.linear(name, pooled, 1));
  net.output("value", net.linear("value", pooled, 3));
  return with_random_tensors(net.model(), 2);
}

InputRows random_rows(const Model& model, int width, int height, int count, uint64_t seed) {
  Random random(seed);
  InputRows rows{width, height, count, {}, {}};
  rows.globals.resize(static_cast<size_t>(count) * model.input_channels(Op::globals));
  for (int row = 0; row < count; ++row) {
    const int planes = model.input_channels(Op::planes);
    for (int first = 0; first < planes; first += 32) {
      const int unused_bits = 64 - std::min(planes - first, 32);
      const uint32_t on_board = first == 0 ? 1 : 0;
      for (int point = 0; point < width * height; ++point)
        rows.planes.push_back(random.next() >> unused_bits | on_board);
    }
  }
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
