#include "search/tree.h"

namespace keima {

NodeId Tree::add_node() {
  nodes_.emplace_back();
  return static_cast<NodeId>(nodes_.size()) - 1;
}

std::span<Edge> Tree::add_edges(NodeId id, int count) {
  nodes_[id].first_edge = static_cast<uint32_t>(edges_.size());
  nodes_[id].edge_count = static_cast<uint16_t>(count);
  edges_.resize(edges_.size() + count);
  return edges(id);
}

void Tree::clear() {
  nodes_.assign(1, {});
  edges_.clear();
}

void Tree::keep_subtree(NodeId id) {
  std::vector<TreeNode> kept_nodes = {nodes_[id]};
  std::vector<Edge> kept_edges;
  kept_nodes.reserve(nodes_.size());
  kept_edges.reserve(edges_.size());
  for (size_t next = 0; next < kept_nodes.size(); ++next) {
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
  nodes_ = std::move(kept_nodes);
  edges_ = std::move(kept_edges);
}

}  // namespace keima
