#pragma once

#include <limits>

#include "search/search_options.h"
#include "search/tree.h"

namespace keima {

// The selection rule of AlphaGo Zero (Silver et al., 2017) at one node: Q + c_puct·P·√N / (1 + n).
// Each leaf in flight counts as a loss, which is the virtual loss. An unvisited move takes the
// parent's Q less the FPU reduction.
class Puct {
 public:
  // `tried_prior` is the share of the policy whose moves have a child.
  Puct(const TreeNode& parent, Color player, float tried_prior, const SearchOptions& options);

  float priority(const TreeNode& child, float prior) const {
    const auto tries = static_cast<float>(child.visits + child.in_flight);
    const float sum = sign_ * static_cast<float>(child.utility_sum) -
                      worst_loss_ * static_cast<float>(child.in_flight);
    return (tries > 0 ? sum / tries : unvisited_utility_) + exploration_ * prior / (1 + tries);
  }

  // The visits after which a child's priority, at its present utility, would be down to `level`.
  float visits_until(const TreeNode& child, float prior, float level) const {
    const float gap = level - sign_ * child.utility();
    return gap > 0 ? exploration_ * prior / gap - 1 : std::numeric_limits<float>::infinity();
  }

 private:
  float sign_;
  float worst_loss_;
  float unvisited_utility_;
  float exploration_;
};

// The index of the edge to follow from an evaluated node below the root.
int select_interior(Tree& tree, NodeId node, Color player, const SearchOptions& options);

}  // namespace keima
