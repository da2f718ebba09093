#pragma once

#include <cstdint>
#include <span>

#include "base/growing_array.h"
#include "core/move.h"
#include "net/features/evaluation.h"

namespace keima {

using NodeId = int32_t;
constexpr NodeId kNoNode = -1;

struct Edge {
  Move move;
  float prior = 0;
  NodeId child = kNoNode;
};

// All figures are for Black, since turns need not alternate.
struct TreeNode {
  double utility_sum = 0;
  double win_sum = 0;
  double draw_sum = 0;
  double score_sum = 0;
  double score_square_sum = 0;
  float first_utility = 0;  // Of this position's own evaluation.
  float opened_prior = 0;   // The share of the policy that the `opened` edges have.
  int visits = 0;
  int in_flight = 0;  // Leaves below this node that are gathered but not absorbed.
  uint32_t first_edge = 0;
  uint16_t edge_count = 0;  // 0 until it is evaluated, and always at the end of a game.
  uint16_t opened = 0;      // Below the root, the edges that have a child come first.

  float utility() const { return static_cast<float>(utility_sum / visits); }
  Value value() const {
    return {static_cast<float>(win_sum / visits), static_cast<float>(draw_sum / visits),
            static_cast<float>(score_sum / visits)};
  }
  bool awaits_evaluation() const { return edge_count == 0 && in_flight > 0; }
};

// A pool of nodes and edges. Adding to it invalidates references, but not ids.
class Tree {
 public:
  static constexpr NodeId kRoot = 0;

  explicit Tree(int64_t max_bytes) : max_bytes_(max_bytes) { clear(); }

  TreeNode& operator[](NodeId id) { return nodes_[id]; }
  const TreeNode& operator[](NodeId id) const { return nodes_[id]; }
  std::span<Edge> edges(NodeId id) {
    return {edges_.data() + nodes_[id].first_edge, nodes_[id].edge_count};
  }
  std::span<const Edge> edges(NodeId id) const {
    return {edges_.data() + nodes_[id].first_edge, nodes_[id].edge_count};
  }
  // The node at the end of an edge, or an unvisited one if there is none yet.
  const TreeNode& child(const Edge& edge) const {
    static constexpr TreeNode kUnvisited;
    return edge.child == kNoNode ? kUnvisited : nodes_[edge.child];
  }

  // The edge that continues this one's line, or null if none has a visit.
  const Edge* most_visited(const Edge& edge) const;

  int64_t bytes() const {
    return static_cast<int64_t>(nodes_.size() * sizeof(TreeNode) + edges_.size() * sizeof(Edge));
  }
  // Re-rooting holds two copies for a moment, so half of the cap is full.
  bool is_full() const { return 2 * bytes() >= max_bytes_; }
  void set_cap(int64_t max_bytes) { max_bytes_ = max_bytes; }
  // Starts with blocks so large that growing never pauses to copy. It takes 64 MB of address space.
  void reserve();

  NodeId add_node();
  std::span<Edge> add_edges(NodeId id, int count);
  void clear();
  // Makes `id` the root, and frees all that is not below it.
  void keep_subtree(NodeId id) { keep(id, 0); }
  // Frees half of the room. The least visited nodes keep their figures, but lose all below them.
  void prune();

 private:
  void keep(NodeId id, int min_visits);

  bool is_reserved_ = false;
  int64_t max_bytes_;
  GrowingArray<TreeNode> nodes_;
  GrowingArray<Edge> edges_;
};

}  // namespace keima
