#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "net/graph/head_shape.h"

// The heads that a network can learn are the rows of one table, in heads.cpp. Training rows,
// batches, both learners, the settings and the metrics all follow that table.
namespace keima {

struct Example;

// A head's loss, which also decides the layout of its outputs and of its target.
enum class Loss : uint8_t {
  // Over the points and then the pass. The target is whole numbers from 0 to 65,535, in proportion
  // to the probabilities.
  move_cross_entropy,
  // Over `channels` classes. The target is their probabilities.
  class_cross_entropy,
  // The mean over `channels` numbers.
  huber,
  // The mean over the points of a binary cross entropy. The output's tanh predicts the target,
  // which runs from -1 to 1 and is stored in steps of 1/64.
  point_cross_entropy,
};

struct Head {
  // It names the network's output, the setting train.NAME_weight and the metric NAME_loss.
  std::string_view name;
  // Fills `target`, which starts as zeros, for the side to move. Returns false if the example does
  // not tell, and the row then adds nothing to this head's loss.
  bool (*target)(const Example& example, std::span<float> target) = nullptr;
  Loss loss = Loss::huber;
  int channels = 1;
  bool in_points = false;  // The target is, while the output is in units of score_unit(area).
  double weight = 1;       // The default.
  // Every network has the heads that play needs. Others are added by the setting net.NAME_head.
  bool is_required = false;
  std::string_view predicts = {};  // For that setting's help.

  HeadLayout layout() const {
    if (loss == Loss::move_cross_entropy) return HeadLayout::moves;
    return loss == Loss::point_cross_entropy ? HeadLayout::points : HeadLayout::vector;
  }
  bool is_spatial() const { return layout() != HeadLayout::vector; }
  // How many numbers its target has on one board.
  size_t size(size_t area) const {
    return is_spatial() ? area + (layout() == HeadLayout::moves ? 1 : 0) : channels;
  }
  HeadShape shape() const { return {std::string(name), layout(), channels}; }
};

constexpr size_t kMaxHeads = 16;

std::span<const Head> all_heads();
// Throws if there is none of that name.
const Head& head_named(std::string_view name);
// The policy, against whose loss the others are weighed.
inline const Head& policy_head() { return all_heads().front(); }

// A value for each row of the table.
template <typename Value>
class PerHead {
 public:
  Value& operator[](const Head& head) { return values_[&head - all_heads().data()]; }
  const Value& operator[](const Head& head) const { return values_[&head - all_heads().data()]; }
  Value& operator[](std::string_view name) { return (*this)[head_named(name)]; }
  const Value& operator[](std::string_view name) const { return (*this)[head_named(name)]; }

 private:
  std::array<Value, kMaxHeads> values_{};
};

PerHead<double> default_head_weights();

}  // namespace keima
