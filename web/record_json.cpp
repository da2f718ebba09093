#include "web/record_json.h"

#include <algorithm>

#include "base/error.h"
#include "web/json_routes.h"

namespace keima {
namespace {

using Json = nlohmann::json;

constexpr size_t kMaxNodesInRequest = 200'000;

std::vector<SgfProperty> properties_from_json(const Json& object, size_t index) {
  if (!object.is_object()) throw Error("node {}: its properties must be an object", index);
  std::vector<SgfProperty> properties;
  for (const auto& [name, values] : object.items()) {
    const auto is_capital = [](char c) { return c >= 'A' && c <= 'Z'; };
    if (name.empty() || !std::ranges::all_of(name, is_capital))
      throw Error("node {}: a property's name must be in capital letters", index);
    if (!values.is_array() || values.empty() || !std::ranges::all_of(values, &Json::is_string))
      throw Error("node {}: {:.20} must be a list of strings", index, name);
    properties.push_back({name, values.get<std::vector<std::string>>()});
  }
  if (object.contains("B") && object.contains("W")) throw Error("node {} has two moves", index);
  std::ranges::stable_partition(properties, &SgfProperty::is_move);
  return properties;
}

Json node_json(const SgfNode& node) {
  return {{"parent", node.parent}, {"properties", properties_json(node)}};
}

}  // namespace

void check_node_count(size_t count) {
  if (count == 0 || count > kMaxNodesInRequest)
    throw Error("a record must have from 1 to {} nodes", kMaxNodesInRequest);
}

Json properties_json(const SgfNode& node) {
  Json object = Json::object();
  for (const SgfProperty& property : node.properties) object[property.name] = property.values;
  return object;
}

Json tree_json(const SgfTree& tree) {
  Json nodes = Json::array();
  for (const SgfNode& node : tree.nodes) nodes.push_back(node_json(node));
  return nodes;
}

void append_tree_json(const SgfTree& tree, std::string& text) {
  check_node_count(tree.nodes.size());
  for (const SgfNode& node : tree.nodes)
    text += (&node == &tree.root() ? "[" : ",") + compact_json(node_json(node));
  text += "]";
}

SgfTree tree_from_json(const Json& nodes) {
  check_node_count(nodes.size());
  SgfTree tree;
  for (size_t index = 0; index < nodes.size(); ++index) {
    const Json& node = nodes[index];
    if (!node.contains("properties")) throw Error("node {} has no properties", index);
    if (index > 0) {
      if (!node.contains("parent") || !node["parent"].is_number_unsigned() ||
          node["parent"].get<size_t>() >= index)
        throw Error("node {}: its parent must be an earlier node", index);
      tree.add_child(node["parent"].get<int>());
    }
    tree.nodes.back().properties = properties_from_json(node["properties"], index);
  }
  return tree;
}

SgfTree line_from_json(const Json& line) {
  check_node_count(line.size());
  SgfTree tree;
  for (size_t index = 0; index < line.size(); ++index) {
    if (index > 0) tree.add_child(static_cast<int>(index) - 1);
    tree.nodes.back().properties = properties_from_json(line[index], index);
  }
  return tree;
}

}  // namespace keima
