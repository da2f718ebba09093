#include "net/graph/fused_graph.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "net/graph/architecture.h"
#include "net/graph/folding.h"
#include "net/graph/model_builder.h"
#include "net/graph/rescaling.h"
#include "tests/net/cpu/cases.h"
#include "tests/net/reference/reference.h"

namespace keima {
namespace {

// These tests run a graph with one number for each value. A pointwise node does its usual
// arithmetic, and any other gives a number that depends on the node and on its inputs in order.
double opaque_result(int node, const std::vector<double>& inputs) {
  double angle = node + 1;
  for (size_t i = 0; i < inputs.size(); ++i) angle += inputs[i] / static_cast<double>(i + 2);
  return std::sin(angle);
}

double activated(Activation activation, double x) {
  if (activation == Activation::relu) return std::max(x, 0.0);
  if (activation == Activation::mish) return x * std::tanh(std::log1p(std::exp(x)));
  return activation == Activation::silu ? x / (1 + std::exp(-x)) : x;
}

std::vector<double> values_node_by_node(const Model& model) {
  std::vector<double> values;
  for (const Node& node : model.nodes) {
    std::vector<double> in(node.inputs.size());
    std::ranges::transform(node.inputs, in.begin(), [&](int input) { return values[input]; });
    double value = opaque_result(static_cast<int>(values.size()), in);
    if (node.op == Op::add || node.op == Op::broadcast) value = in[0] + in[1];
    if (node.op == Op::multiply) value = in[0] * in[1];
    if (node.op == Op::relu) value = activated(Activation::relu, in[0]);
    if (node.op == Op::mish) value = activated(Activation::mish, in[0]);
    if (node.op == Op::silu) value = activated(Activation::silu, in[0]);
    values.push_back(value);
  }
  return values;
}

std::vector<double> outputs_step_by_step(const FusedGraph& graph, const BufferPlan& plan,
                                         double planes) {
  std::vector<double> memory(plan.buffers.size(), NAN);
  const auto at = [&](int value) -> double& { return memory.at(plan.buffer_of.at(value)); };
  for (const FusedStep& step : graph.steps) {
    // A kernel writes as it reads, so its output must not be where an operand is.
    at(step.output) = NAN;
    std::vector<double> in(step.inputs.size());
    std::ranges::transform(step.inputs, in.begin(), at);
    if (step.kind == StepKind::input_convolution) in.push_back(planes);
    double x = step.kind == StepKind::copy ? in[0] : opaque_result(step.node, in);
    if (has_epilogue(step.kind)) {
      if (step.broadcast != kNoValue) x += at(step.broadcast);
      if (step.residual != kNoValue) x += at(step.residual);
      x = activated(step.activation, x);
      if (step.multiplier != kNoValue) x *= at(step.multiplier);
    }
    at(step.output) = x;
  }
  std::vector<double> outputs(graph.outputs.size());
  std::ranges::transform(graph.outputs, outputs.begin(), at);
  return outputs;
}

int64_t count_steps(const Model& model, StepKind kind) {
  return std::ranges::count(fuse(model).steps, kind, &FusedStep::kind);
}

TEST(FusedGraph, ComputesWhatItsModelDoesInSharedBuffers) {
  std::vector<Case> cases = graph_cases();
  cases.push_back({"transformer", transformer(16, {2, 1, 8, 4}), {}});
  cases.push_back({"residual", make_residual_network(3, 8, 1, {{"reply", HeadLayout::moves}}), {}});
  for (const Case& test : cases) {
    const std::vector<Node>& nodes = test.model.nodes;
    const std::vector<double> expected = values_node_by_node(test.model);
    const double planes = expected[std::ranges::find(nodes, Op::planes, &Node::op) - nodes.begin()];
    const FusedGraph graph = fuse(test.model);
    for (const BufferReuse reuse : {BufferReuse::any_width, BufferReuse::same_width}) {
      const std::vector<double> outputs =
          outputs_step_by_step(graph, plan_buffers(graph.accesses(), graph.shapes, reuse), planes);
      ASSERT_EQ(outputs.size(), test.model.outputs.size());
      for (size_t i = 0; i < outputs.size(); ++i)
        EXPECT_NEAR(outputs[i], expected[test.model.outputs[i].node], 1e-9) << test.name;
    }
  }
}

TEST(FusedGraph, TakesTwoStepsForAFoldedResidualBlock) {
  const auto steps = [](int blocks) {
    return fuse(fold_normalisation(make_residual_network(blocks, 8, 1))).steps.size();
  };
  // Neither of these blocks pools.
  EXPECT_EQ(steps(4) - steps(2), 4);
}

TEST(FusedGraph, FillsAWholeEpilogueFromEitherSide) {
  ModelBuilder net(1);
  const int planes = net.planes(4);
  const int globals = net.globals(4);
  const int conv = net.conv("conv", planes, 4, 1);
  const int sum = net.add("sum", planes, net.broadcast("broadcast", conv, globals));
  const int gated = net.push({"gated", Op::multiply, {planes, net.relu("relu", sum)}, 4});
  net.output("out", gated);
  const std::vector<FusedStep> steps = fuse(net.model()).steps;
  ASSERT_EQ(steps.size(), 3);
  EXPECT_EQ(steps[2], (FusedStep{.kind = StepKind::dense,
                                 .node = conv,
                                 .inputs = {planes},
                                 .broadcast = globals,
                                 .residual = planes,
                                 .activation = Activation::relu,
                                 .multiplier = planes,
                                 .output = gated}));
}

TEST(FusedGraph, KeepsAValueThatAnOutputReadsToo) {
  Model model = two_convolutions(4);
  EXPECT_EQ(count_steps(model, StepKind::copy), 0);
  const auto first = std::ranges::find(model.nodes, "first", &Node::name) - model.nodes.begin();
  model.outputs.push_back({"first", static_cast<int>(first)});
  EXPECT_EQ(count_steps(model, StepKind::copy), 1);
}

TEST(FusedGraph, UnpacksThePlanesOnlyIfAStepNeedsThat) {
  Model model = two_convolutions(4);
  EXPECT_EQ(count_steps(model, StepKind::input_convolution), 1);
  EXPECT_EQ(count_steps(model, StepKind::planes), 0);
  model.outputs.push_back({"planes", 0});
  EXPECT_EQ(count_steps(model, StepKind::planes), 1);
}

TEST(Liveness, AValueDiesWithItsLastReaderOrElseItsWriter) {
  const std::vector<ValueAccess> steps = {{{}, {0, 1}}, {{0}, {2}}, {{0, 2, 2}, {3}}, {{3}, {}}};
  EXPECT_EQ(last_uses(steps), (std::vector<std::vector<int>>{{1}, {}, {0, 2}, {3}}));
}

TEST(Liveness, WidensABufferOnlyIfAllowedAndNeverMixesKinds) {
  const std::vector<ValueAccess> chain = {{{}, {0}}, {{0}, {1}}, {{1}, {2}}, {{2}, {3}}};
  const std::vector<ValueShape> shapes = {{4, true}, {4, true}, {8, true}, {4, false}, {4, true}};
  const BufferPlan fewest = plan_buffers(chain, shapes, BufferReuse::any_width);
  EXPECT_EQ(fewest.buffer_of, (std::vector{0, 1, 0, 2, kNoValue}));
  EXPECT_EQ(fewest.buffers, (std::vector<ValueShape>{{8, true}, {4, true}, {4, false}}));
  EXPECT_EQ(plan_buffers(chain, shapes, BufferReuse::same_width).buffer_of,
            (std::vector{0, 1, 2, 3, kNoValue}));
}

TEST(Liveness, PrefersTheFirstBufferOrTheOneVacatedLast) {
  const std::vector<ValueAccess> steps = {{{}, {0, 1}}, {{0}, {}}, {{1}, {}}, {{}, {2}}};
  const std::vector<ValueShape> shapes(3, {4, true});
  EXPECT_EQ(plan_buffers(steps, shapes, BufferReuse::any_width).buffer_of[2], 0);
  EXPECT_EQ(plan_buffers(steps, shapes, BufferReuse::same_width).buffer_of[2], 1);
}

TEST(Liveness, WorksInPlaceOnlyOnAValueThatDies) {
  const std::vector<ValueAccess> steps = {{{}, {0}}, {{0}, {1}, true}, {{1}, {2}, true}, {{1}, {}}};
  const std::vector<ValueShape> shapes(3, {4, true});
  EXPECT_EQ(plan_buffers(steps, shapes, BufferReuse::same_width).buffer_of, (std::vector{0, 0, 1}));
}

TEST(Rescaling, ChangesTheWeightsButNoOutput) {
  std::vector<Case> cases = graph_cases();
  const Model attention = transformer(8, {2, 1, 4, 4});
  cases.push_back({"transformer", attention, random_rows(attention, 3, 3, 1, 1)});
  int changed = 0;
  for (const Case& test : cases) {
    const Model scaled = scale_activations(test.model, 1.0F / 8);
    changed += static_cast<int>(scaled != test.model);
    // A power of two causes no rounding.
    EXPECT_EQ(reference_outputs(scaled, test.input), reference_outputs(test.model, test.input))
        << test.name;
  }
  EXPECT_GT(changed, cases.size() / 4);
}

}  // namespace
}  // namespace keima
