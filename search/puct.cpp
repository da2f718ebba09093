#include "search/puct.h"

#include <algorithm>
#include <cmath>

namespace keima {

Puct::Puct(const TreeNode& parent, Color player, float tried_prior, const SearchOptions& options)
    : sign_(static_cast<float>(sign(player))),
      worst_loss_(1 + static_cast<float>(options.score_utility)),
      unvisited_utility_(sign_ * parent.utility() -
                         static_cast<float>(options.fpu_reduction) * std::sqrt(tried_prior)),
      exploration_(
          static_cast<float>(options.c_puct * std::sqrt(parent.visits + parent.in_flight))) {}

// Of the moves with no child, only the likeliest can win, so the rest are never scored or sorted.
int select_interior(Tree& tree, NodeId node, Color player, const SearchOptions& options) {
  const std::span<Edge> edges = tree.edges(node);
  const int opened = tree[node].opened;
  const auto bring_forward_likeliest = [&](int index) {
    if (index == edges.size()) return;
    std::swap(edges[index], *std::ranges::max_element(edges.subspan(index), {}, &Edge::prior));
  };
  if (opened == 0) bring_forward_likeliest(0);

  const Puct puct(tree[node], player, tree[node].opened_prior, options);
  const auto contenders = edges.first(std::min<size_t>(opened + 1, edges.size()));
  int best = 0;
  float best_priority = -std::numeric_limits<float>::infinity();
  for (int index = 0; index < contenders.size(); ++index) {
    const float priority = puct.priority(tree.child(edges[index]), edges[index].prior);
    if (priority > best_priority) {
      best = index;
      best_priority = priority;
    }
  }
  if (best == opened) {
    tree[node].opened_prior += edges[best].prior;
    bring_forward_likeliest(++tree[node].opened);
  }
  return best;
}

}  // namespace keima
