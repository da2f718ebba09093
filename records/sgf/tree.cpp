#include "records/sgf/tree.h"

#include <algorithm>

namespace keima {
namespace {

SgfProperty& find_or_add(SgfNode& node, std::string_view name, int line) {
  const auto found = std::ranges::find(node.properties, name, &SgfProperty::name);
  if (found != node.properties.end()) return *found;
  return node.properties.emplace_back(SgfProperty{std::string(name), {}, line});
}

}  // namespace

const SgfProperty* SgfNode::find(std::string_view name) const {
  const auto found = std::ranges::find(properties, name, &SgfProperty::name);
  return found == properties.end() ? nullptr : &*found;
}

const SgfProperty* SgfNode::move() const {
  const auto found = std::ranges::find_if(properties, &SgfProperty::is_move);
  return found == properties.end() ? nullptr : &*found;
}

void SgfNode::add_value(std::string_view name, std::string value, int line) {
  find_or_add(*this, name, line).values.push_back(std::move(value));
}

void SgfNode::set(std::string_view name, std::string value) {
  find_or_add(*this, name, 0).values = {std::move(value)};
}

int SgfTree::add_child(int parent) {
  const int child = static_cast<int>(nodes.size());
  nodes.push_back({.parent = parent});
  nodes[parent].children.push_back(child);
  return child;
}

std::vector<int> SgfTree::main_line() const {
  std::vector<int> line = {0};
  while (!nodes[line.back()].children.empty()) line.push_back(nodes[line.back()].children.front());
  return line;
}

}  // namespace keima
