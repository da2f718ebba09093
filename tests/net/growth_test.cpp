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
    EXPECT_EQ(residual_size(large), size);
    EXPECT_EQ(large.notes.at("channels"), std::to_string(size.channels));
    for (const Statistics statistics : {Statistics::running, Statistics::batch}) {
      EXPECT_EQ(reference_outputs(large, rows, statistics),
                reference_outputs(small, rows, statistics));
    }
  }
}

TEST(Growth, NothingShrinks) {
  EXPECT_EQ(residual_size(grown(make_residual_network(3, 8, 1), {1, 16}, 1)), NetworkSize(3, 16));
}

TEST(Growth, AnotherGraphHasNoSize) {
  Model model = make_residual_network(2, 8, 1);
  std::ranges::find(model.nodes, Op::relu, &Node::op)->op = Op::mish;
  EXPECT_EQ(residual_size(model), std::nullopt);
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
