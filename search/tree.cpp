#include "search/tree.h"

#include <algorithm>
#include <array>
#include <bit>

namespace keima {

const Edge* Tree::most_visited(const Edge& edge) const {
  if (child(edge).edge_count == 0) return nullptr;
  const std::span<const Edge> replies = edges(edge.child);
  const Edge& best =
      *std::ranges::max_element(replies, {}, [&](const Edge& any) { return child(any).visits; });
  return child(best).visits > 0 ? &best : nullptr;
}

NodeId Tree::add_node() {
  nodes_.push_back({});
  return static_cast<NodeId>(nodes_.size()) - 1;
}

std::span<Edge> Tree::add_edges(NodeId id, int count) {
  nodes_[id].first_edge = static_cast<uint32_t>(edges_.size());
  nodes_[id].edge_count = static_cast<uint16_t>(count);
  edges_.append(count, {});
  return edges(id);
}

void Tree::clear() {
  nodes_.clear();
  nodes_.push_back({});
  edges_.clear();
}

void Tree::reserve() {
  is_reserved_ = true;
  nodes_.reserve(GrowingArray<TreeNode>::kRemappedSize);
  edges_.reserve(GrowingArray<Edge>::kRemappedSize);
}

void Tree::prune() {
  // By the bit width of a node's visits, with its children at their largest.
  std::array<int64_t, 32> cost = {};
  for (NodeId id = 0; id < nodes_.size(); ++id) {
    const int children = id == kRoot ? nodes_[id].edge_count : nodes_[id].opened;
    cost[std::bit_width(static_cast<unsigned>(nodes_[id].visits))] +=
        static_cast<int64_t>(nodes_[id].edge_count * sizeof(Edge) + children * sizeof(TreeNode));
  }
  int width = 31;
  for (int64_t kept = cost[width]; width > 1 && kept + cost[width - 1] <= max_bytes_ / 4;)
    kept += cost[--width];
  keep(kRoot, 1 << (width - 1));
}

void Tree::keep(NodeId id, int min_visits) {
  GrowingArray<TreeNode> kept_nodes;
  GrowingArray<Edge> kept_edges;
  kept_nodes.reserve(is_reserved_ ? GrowingArray<TreeNode>::kRemappedSize : nodes_.size());
  kept_edges.reserve(is_reserved_ ? GrowingArray<Edge>::kRemappedSize : edges_.size());
  kept_nodes.push_back(nodes_[id]);
  for (size_t next = 0; next < kept_nodes.size(); ++next) {
    if (next > 0 && kept_nodes[next].visits < min_visits) {
      kept_nodes[next].edge_count = kept_nodes[next].opened = 0;
      kept_nodes[next].opened_prior = 0;
    }
    const std::span old_edges(edges_.data() + kept_nodes[next].first_edge,
                              kept_nodes[next].edge_count);
    kept_nodes[next].first_edge = static_cast<uint32_t>(kept_edges.size());
    for (Edge edge : old_edges) {
      if (edge.child != kNoNode) {
        kept_nodes.push_back(nodes_[edge.child]);
        edge.child = static_cast<NodeId>(kept_nodes.size()) - 1;
      }
      kept_edges.push_back(edge);
    }
  }
  nodes_.swap(kept_nodes);
  edges_.swap(kept_edges);
}

}  // namespace keima
