#include "records/sgf/cleaning.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "records/sgf/komi.h"
#include "records/sgf/reader.h"
#include "records/sgf/values.h"
#include "records/sgf/writer.h"

namespace keima {
namespace {

// Kinds of property, with a space on each side of every name.
constexpr std::string_view kOfTheFile = " FF GM CA AP SZ ";
constexpr std::string_view kSetUp = " AB AW AE ";
constexpr std::string_view kOfTheMove = " B W CM BL WL OB OW KO MN BM DO IT TE ";
constexpr std::string_view kPointLists = " AB AW AE CR MA SL SQ TR TB TW ";
constexpr std::string_view kSingleValued =
    " B W BL WL OB OW MN N PL ST AN BR BT CP DT EV GN ON OT PB PC PW RE RO RU SO TM US WR WT ";

bool is_among(std::string_view names, const SgfProperty& property) {
  return names.find(" " + property.name + " ") != std::string_view::npos;
}

// No values means that the property says nothing. What cannot be understood is left as it is.
std::vector<std::string> clean_values(const SgfProperty& property, Shape shape) {
  const std::string& name = property.name;
  if (property.is_move()) {
    if (const auto move = parse_sgf_move(property.value(), shape)) return {sgf_value(*move)};
  } else if (name == "PL") {
    if (const auto player = parse_sgf_player(property.value())) return {sgf_value(*player)};
  } else if (name == "HA") {
    if (trim(property.value()).empty()) return {};
    return {fmt::to_string(parse_sgf_handicap(property.value(), shape))};
  } else if (name == "C" || name == "GC") {
    return {fmt::to_string(fmt::join(property.values, "\n"))};
  } else if (is_among(kPointLists, property)) {
    std::vector<std::string> values;
    std::set<std::string> seen;
    for (const std::string& value : property.values) {
      const std::optional<SgfRectangle> points = parse_sgf_rectangle(value, shape);
      std::string text = points ? sgf_value(*points) : std::string(trim(value));
      if (!text.empty() && seen.insert(text).second) values.push_back(std::move(text));
    }
    // An empty territory is a statement.
    if (values.empty() && (name == "TB" || name == "TW")) values.emplace_back();
    return values;
  }
  if (is_among(kSingleValued, property)) return {property.value()};
  return property.values;
}

std::vector<SgfProperty> clean_properties(const SgfNode& node, const SgfNode& root, Shape shape) {
  std::vector<SgfProperty> clean;
  const SgfProperty* komi = find_komi(node);
  for (const SgfProperty& property : node.properties) {
    const bool is_for_komi = property.name == "KM" || (property.name == "KO" && &node == &root);
    if (&property == komi) {
      if (const std::optional<float> points = read_komi(property, root))
        clean.push_back({"KM", {fmt::to_string(*points)}, property.line});
    } else if (!is_for_komi && !is_among(kOfTheFile, property)) {
      std::vector<std::string> values = clean_values(property, shape);
      if (!values.empty()) clean.push_back({property.name, std::move(values), property.line});
    }
  }
  return clean;
}

}  // namespace

SgfTree cleaned(const SgfTree& tree) {
  const Shape shape = read_shape(tree);
  SgfTree clean = new_sgf_tree(shape);
  const auto is_set_up = [](const SgfProperty& property) { return is_among(kSetUp, property); };
  std::vector<int> images;  // For each node, the one that takes its children.
  images.reserve(tree.nodes.size());
  for (const SgfNode& node : tree.nodes) {
    const bool is_root = node.parent < 0;
    std::vector<SgfProperty> properties = clean_properties(node, tree.root(), shape);
    // FF[4] allows no node with both set-up and a move, and a move in the root can have no
    // variation.
    const bool splits =
        node.move() != nullptr && (is_root || std::ranges::any_of(properties, is_set_up));
    const int first = is_root ? 0 : clean.add_child(images[node.parent]);
    const int second = splits ? clean.add_child(first) : first;
    for (SgfProperty& property : properties) {
      const bool goes_first = is_root ? !is_among(kOfTheMove, property) : is_set_up(property);
      clean.nodes[goes_first ? first : second].properties.push_back(std::move(property));
    }
    images.push_back(second);
  }
  for (const Turn stone : implied_handicap(tree))
    clean.root().add_value("AB", sgf_value(stone.move));
  return clean;
}

}  // namespace keima
