#include "net/graph/growth.h"

#include <gtest/gtest.h>

#include "net/graph/architecture.h"
#include "tests/net/reference/reference.h"

namespace keima {
namespace {

TEST(Growth, ALargerNetworkGivesTheSameOutputs) {
  const Model small = with_random_tensors(
      make_residual_network(3, 8, 1,
                            {{"reply", HeadLayout::moves}, {"extra", HeadLayout::vector, 2}}),
      2);
  const InputRows rows = random_rows(small, 4, 3, 2, 3);
  for (const NetworkSize size : {NetworkSize{6, 8}, NetworkSize{3, 20}, NetworkSize{4, 96}}) {
    const Model large = grown(small, size, 4);
    validate(large);
    EXPECT_EQ(growable_size(large), size);
    EXPECT_EQ(large.notes.at("channels"), std::to_string(size.channels));
    for (const Statistics statistics : {Statistics::running, Statistics::batch}) {
      EXPECT_EQ(reference_outputs(large, rows, statistics),
                reference_outputs(small, rows, statistics));
    }
  }
}

TEST(Growth, ALargerNestedNetworkGivesTheSameOutputs) {
  const Model small = with_random_tensors(make_network({Architecture::nested, {2, 7}}, 1), 2);
  const InputRows rows = random_rows(small, 4, 3, 2, 3);
  for (const NetworkSize size : {NetworkSize{4, 7}, NetworkSize{3, 96}}) {
    const Model large = grown(small, size, 4);
    validate(large);
    EXPECT_EQ(growable_size(large), size);
    EXPECT_EQ(reference_outputs(large, rows), reference_outputs(small, rows));
  }
}

TEST(Growth, MoreGlobalsLeaveTheOutputs) {
  const Model old = with_random_tensors(make_residual_network(2, 8, 1), 2);
  ASSERT_TRUE(can_take_encoder(old, "keima-3"));
  const Model model = with_encoder(old, "keima-3");
  validate(model);
  EXPECT_FALSE(can_take_encoder(model, "keima-2"));
  InputRows rows = random_rows(model, 4, 3, 1, 3);
  const std::vector<std::vector<double>> outputs = reference_outputs(model, rows);
  rows.globals.resize(old.input_channels(Op::globals));
  EXPECT_EQ(outputs, reference_outputs(old, rows));
}

TEST(Growth, AGraphTellsItsDesign) {
  for (const Architecture architecture : kArchitectures) {
    const Model model = make_network({architecture, {3, 12}}, 1);
    validate(model);
    EXPECT_EQ(design_of(model).value().architecture, architecture);
    EXPECT_EQ(growable_size(model).has_value(), !has_attention(architecture));
  }
}

TEST(Growth, NothingShrinks) {
  EXPECT_EQ(growable_size(grown(make_residual_network(3, 8, 1), {1, 16}, 1)), NetworkSize(3, 16));
}

TEST(Growth, AnotherGraphHasNoSize) {
  Model model = make_residual_network(2, 8, 1);
  std::ranges::find(model.nodes, Op::relu, &Node::op)->op = Op::mish;
  EXPECT_EQ(growable_size(model), std::nullopt);
}

TEST(Growth, NewHeadsLeaveTheOtherOutputsAndTheMetadata) {
  Model small =
      with_random_tensors(make_residual_network(2, 8, 1, {{"reply", HeadLayout::moves}}), 2);
  small.metadata.knows_endings = true;
  const Model large = with_heads(small, {{"seki", HeadLayout::points}}, 3);
  const InputRows rows = random_rows(small, 4, 3, 2, 1);
  std::vector<std::vector<double>> outputs = reference_outputs(large, rows);
  EXPECT_EQ(outputs.back().size(), 2 * 4 * 3);
  outputs.pop_back();
  EXPECT_EQ(outputs, reference_outputs(small, rows));
  EXPECT_EQ(extra_heads_of(large),
            (std::vector<HeadShape>{{"reply", HeadLayout::moves}, {"seki", HeadLayout::points}}));
  EXPECT_EQ(grown(large, {3, 8}, 4).metadata, small.metadata);
}

}  // namespace
}  // namespace keima
