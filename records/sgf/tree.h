#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace keima {

struct SgfProperty {
  std::string name;
  std::vector<std::string> values;  // In UTF-8, with escapes undone. Never empty.
  int line = 0;

  const std::string& value() const { return values.front(); }
  bool is_move() const { return name == "B" || name == "W"; }
};

struct SgfNode {
  std::vector<SgfProperty> properties = {};  // No name comes twice, and there is at most one move.
  int parent = -1;
  std::vector<int> children = {};  // The main line goes through the first.

  const SgfProperty* find(std::string_view name) const;
  const SgfProperty* move() const;
  // Adds the property if it is absent.
  void add_value(std::string_view name, std::string value, int line = 0);
  void set(std::string_view name, std::string value);
};

// One game with its variations. Nodes name each other by index, so that nothing recurses on depth:
// some servers nest every move.
struct SgfTree {
  std::vector<SgfNode> nodes = std::vector<SgfNode>(1);  // Each comes after its parent.
  std::vector<std::string> warnings = {};                // What the parser had to guess or skip.
  std::string origin = {};  // The member of an archive that it is from, if any.

  SgfNode& root() { return nodes.front(); }
  const SgfNode& root() const { return nodes.front(); }
  // Gives the index of a new last child. References to nodes do not survive it.
  int add_child(int parent);
  std::vector<int> main_line() const;
};

}  // namespace keima
