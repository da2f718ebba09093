#include "records/sgf/writer.h"

#include <fmt/format.h>

#include <array>

#include "base/build_info.h"
#include "records/sgf/values.h"

namespace keima {
namespace {

// The names of rule sets that other programs know.
constexpr std::array<std::pair<std::string_view, std::string_view>, 7> kUsualRuleNames = {{
    {"japanese", "Japanese"},
    {"korean", "Korean"},
    {"chinese", "Chinese"},
    {"aga", "AGA"},
    {"new-zealand", "NZ"},
    {"ing", "GOE"},
    {"tromp-taylor", "Tromp-Taylor"},
}};

std::string usual_name(const std::string& rules) {
  const std::optional<std::string> name = rule_set_name(rules);
  for (const auto& [ours, usual] : kUsualRuleNames) {
    if (name == ours) return std::string(usual);
  }
  return rules;
}

void add_text(SgfNode& node, std::string_view name, const std::string& text) {
  if (!text.empty()) node.set(name, text);
}

void add_edits(SgfNode& node, const std::vector<Turn>& edits) {
  const std::vector<Turn> net = net_edits(edits);
  for (const auto& [name, color] :
       {std::pair("AB", Color::black), {"AW", Color::white}, {"AE", Color::empty}}) {
    for (const Turn edit : net) {
      if (edit.player == color) node.add_value(name, sgf_value(edit.move));
    }
  }
}

void add_facts(SgfNode& root, const SgfGame& game) {
  if (game.states_komi) root.set("KM", fmt::to_string(game.komi));
  add_text(root, "RU", usual_name(game.rules));
  if (game.coupons.in_use()) root.set("CU", coupon_rules_text(game.coupons));
  add_text(root, "PB", game.black_name);
  add_text(root, "PW", game.white_name);
  add_text(root, "RE", game.result);
  add_edits(root, game.setup);
  if (game.handicap >= 2) root.set("HA", fmt::to_string(game.handicap));
  if (game.first_player) root.set("PL", sgf_value(*game.first_player));
  add_text(root, "DT", game.date);
  add_text(root, "RO", game.round);
  add_text(root, "TM", game.time_limit);
  add_text(root, "OT", game.overtime);
  add_text(root, "GC", game.comment);
}

void write_node(const SgfNode& node, std::string& text) {
  text += ';';
  for (const SgfProperty& property : node.properties) {
    text += property.name;
    for (const std::string& value : property.values) {
      text += '[';
      for (const char c : value) {
        if (c == ']' || c == '\\') text += '\\';
        text += c;
      }
      text += ']';
    }
  }
}

}  // namespace

SgfTree new_sgf_tree(Shape shape) {
  SgfTree tree;
  tree.root().properties = {{"FF", {"4"}},
                            {"GM", {"1"}},
                            {"CA", {"UTF-8"}},
                            {"AP", {fmt::format("Keima:{}", version())}},
                            {"SZ", {sgf_value(shape)}}};
  return tree;
}

SgfTree to_tree(const SgfGame& game) {
  SgfTree tree = new_sgf_tree(game.shape);
  add_facts(tree.root(), game);
  int last = 0;
  const auto next_node = [&]() -> SgfNode& {
    last = tree.add_child(last);
    return tree.nodes[last];
  };
  for (const SgfGame::Node& played : game.moves) {
    // FF[4] allows no node with both set-up and a move.
    if (!played.edits.empty()) add_edits(next_node(), played.edits);
    SgfNode& node = next_node();
    const std::string player = sgf_value(played.turn.player);
    set_move(node, played.turn, game.shape);
    add_text(node, "C", played.comment);
    if (played.seconds_left) node.set(player + "L", fmt::format("{:.2f}", *played.seconds_left));
  }
  if (!game.final_edits.empty() || game.final_player) {
    SgfNode& node = next_node();
    add_edits(node, game.final_edits);
    if (game.final_player) node.set("PL", sgf_value(*game.final_player));
  }
  return tree;
}

std::string sgf_text(const SgfTree& tree) {
  constexpr int kClose = -1;
  std::string text;
  for (std::vector<int> pending = {0}; !pending.empty();) {
    const int index = pending.back();
    pending.pop_back();
    if (index == kClose) {
      text += ')';
      continue;
    }
    const SgfNode& node = tree.nodes[index];
    if (index > 0) text += '\n';
    if (index == 0 || tree.nodes[node.parent].children.size() > 1) {
      text += '(';
      pending.push_back(kClose);
    }
    write_node(node, text);
    pending.insert(pending.end(), node.children.rbegin(), node.children.rend());
  }
  return text + "\n";
}

std::string sgf_text(const SgfGame& game) { return sgf_text(to_tree(game)); }

}  // namespace keima
