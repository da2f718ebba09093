#pragma once

#include <nlohmann/json.hpp>

#include "records/sgf/tree.h"

// SGF as the page holds it. A node's properties are an object of lists: {"B": ["dd"]}.
namespace keima {

// Throws for a record that is too large for a request.
void check_node_count(size_t count);

nlohmann::json properties_json(const SgfNode& node);
// [{"parent": index, "properties": …}], with the root first and each node after its parent.
nlohmann::json tree_json(const SgfTree& tree);
void append_tree_json(const SgfTree& tree, std::string& text);

// These two throw for anything else.
SgfTree tree_from_json(const nlohmann::json& nodes);
// From the properties of the root and of each node that follows it.
SgfTree line_from_json(const nlohmann::json& line);

}  // namespace keima
