#include "app/bench/estimate.h"

#include <algorithm>
#include <string>

#include "app/bench/benchmark.h"
#include "net/eval/network_evaluator.h"
#include "net/graph/katago_format.h"
#include "net/graph/model_builder.h"

namespace keima {
namespace {

constexpr double kProbeSeconds = 0.08;
constexpr int kProbeRounds = 2;
constexpr int kProbeRowsOnCpu = 4;
constexpr int kProbeRowsOnGpu = 32;
// The blocks must outweigh the inputs and outputs, whose time is scaled up along with theirs.
constexpr int64_t kProbeParametersOnCpu = 700'000;
constexpr int64_t kProbeParametersOnGpu = 10'000'000;

// A network with KataGo's kinds of block, and heads that cost next to nothing.
class Probe {
 public:
  explicit Probe(const TrunkDesign& design) : design_(design) {
    const int planes = net_.planes(katago::kPlanes);
    const int globals = net_.globals(katago::kGlobals);
    const int bias = net_.linear(name(), globals, design.channels);
    trunk_ = net_.broadcast(name(), net_.conv(name(), planes, design.channels, 3), bias);
  }

  int64_t parameter_count() const { return net_.model().parameter_count(); }

  void add_block() {
    if (design_.bottleneck == 0) {
      trunk_ = inner_block(trunk_, design_.channels);
      return;
    }
    int inner = activated_conv(trunk_, design_.bottleneck, 1);
    for (int count = 0; count < 2; ++count) inner = inner_block(inner, design_.bottleneck);
    trunk_ = residual(activated_conv(inner, design_.channels, 1), trunk_);
  }

  Model finish() {
    const int features = net_.relu(name(), activated_conv(trunk_, kHeadChannels, 1));
    const int pooled = net_.pool(name(), features);
    for (const char* output : {"policy", "ownership"})
      net_.output(output, net_.conv(name(), features, 1, 1, kGain));
    for (const auto& [output, size] : {std::pair{"pass", 1}, {"value", 3}, {"score", 1}})
      net_.output(output, net_.linear(name(), pooled, size, kGain));
    Model model = net_.model();
    model.encoder = katago::kFeatures;
    model.decoder = katago::kOutputs;
    validate(model);
    return model;
  }

 private:
  static constexpr int kHeadChannels = 32;
  static constexpr float kGain = 0.5F;  // Keeps a deep stack within the range of fp16.

  std::string name() { return fmt::format("node{}", ++names_); }

  int residual(int change, int input) { return net_.add(name(), change, input); }

  int activated_conv(int input, int channels, int kernel) {
    const int normal = net_.norm(name(), input);
    // The networks with nested blocks have smooth activations, which cost more.
    const Op smooth = design_.heads > 0 ? Op::silu : Op::mish;
    const int active = net_.push(
        {name(), design_.bottleneck > 0 ? smooth : Op::relu, {normal}, net_.width(normal)});
    return net_.conv(name(), active, channels, kernel, kGain);
  }

  int inner_block(int input, int width) {
    if (design_.heads > 0) return feed_forward(attention(input, width), width);
    return residual(activated_conv(activated_conv(input, width, 3), width, 3), input);
  }

  int rms_norm(int input, int width) {
    Node node{name(), Op::rms_norm, {input}, width};
    node.epsilon = kNormEpsilon;
    return net_.push(node);
  }

  int matrix(int input, int width) { return net_.conv(name(), input, width, 1, kGain); }

  int attention(int input, int width) {
    const int normal = rms_norm(input, width);
    const int queries = net_.push({name(), Op::rotate, {matrix(normal, width)}, width});
    const int keys = net_.push({name(), Op::rotate, {matrix(normal, width)}, width});
    Node node{name(), Op::attention, {queries, keys, matrix(normal, width)}, width};
    node.heads = design_.heads;
    return residual(matrix(net_.push(node), width), input);
  }

  int feed_forward(int input, int width) {
    const int wide = design_.feed_forward;
    const int normal = rms_norm(input, width);
    const int gate = net_.push({name(), Op::silu, {matrix(normal, wide)}, wide});
    const int gated = net_.push({name(), Op::multiply, {gate, matrix(normal, wide)}, wide});
    return residual(matrix(gated, width), input);
  }

  TrunkDesign design_;
  ModelBuilder net_{1};
  int names_ = 0;
  int trunk_ = 0;
};

}  // namespace

double quick_rate(const Model& model, const EngineOptions& engine) {
  const Model pruned = without_training_heads(model);
  const std::unique_ptr<Backend> backend = make_backend(pruned, engine);
  GameSpec game;
  game.shape = {19, 19};
  const InputRows rows = encode_rows(pruned, {game.empty_position()},
                                     engine.on_gpu() ? kProbeRowsOnGpu : kProbeRowsOnCpu);
  // The better round counts, since another program can only slow one down.
  double rate = 0;
  for (int round = 0; round < kProbeRounds; ++round)
    rate = std::max(rate, batch_rate(*backend, rows, engine.threads, kProbeSeconds));
  return rate;
}

double estimated_rate(const TrunkDesign& trunk, const EngineOptions& engine) {
  const int64_t enough = engine.on_gpu() ? kProbeParametersOnGpu : kProbeParametersOnCpu;
  Probe probe(trunk);
  int blocks = 0;
  for (; blocks < trunk.blocks && probe.parameter_count() < enough; ++blocks) probe.add_block();
  return quick_rate(probe.finish(), engine) * blocks / trunk.blocks;
}

}  // namespace keima
