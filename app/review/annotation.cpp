#include "app/review/annotation.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "core/notation.h"
#include "core/rules_text.h"
#include "core/sgf_values.h"

namespace keima {
namespace {

constexpr size_t kMistakesInSummary = 5;
constexpr std::array<std::string_view, 4> kOwnOpenings = {
    "Black's win rate ", "A better line. ", "No mistake was found.", "The biggest mistakes:"};

std::string value_text(const Value& black) {
  return fmt::format("Black's win rate {:.1f}%, lead {:+.1f}", 100 * black.winrate(),
                     rounded(black.score, 10));
}

// The paragraph of an earlier review is replaced, and the user's own stay.
void set_own_comment(SgfNode& node, const std::string& text) {
  const SgfProperty* old = node.find("C");
  std::string comment = old != nullptr ? old->value() : "";
  for (const std::string_view opening : kOwnOpenings) {
    const size_t start = ("\n\n" + comment).find(fmt::format("\n\nKeima: {}", opening));
    if (start == std::string::npos) continue;
    const size_t end = std::min(comment.find("\n\n", start), comment.size());
    node.set("C", comment.replace(start, end - start, "Keima: " + text));
    return;
  }
  node.set("C", comment + (comment.empty() ? "" : "\n\n") + "Keima: " + text);
}

bool starts_better_line(const SgfNode& node) {
  const SgfProperty* comment = node.find("C");
  return comment != nullptr && comment->value().starts_with("Keima: A better line. ");
}

void add_better_line(SgfTree& tree, int parent, Color player, const Mistake& mistake, Shape shape) {
  // An earlier review's line with this move stays as it is, since the user may have added to it.
  SgfNode first;
  set_move(first, {player, mistake.better_line.front()}, shape);
  for (const int child : tree.nodes[parent].children) {
    const SgfProperty* move = tree.nodes[child].move();
    if (starts_better_line(tree.nodes[child]) && move != nullptr &&
        move->values == first.move()->values)
      return;
  }
  bool is_first = true;
  for (const Move move : mistake.better_line) {
    parent = tree.add_child(parent);
    set_move(tree.nodes[parent], {player, move}, shape);
    if (std::exchange(is_first, false))
      set_own_comment(tree.nodes[parent], "A better line. " + value_text(mistake.better_value));
    player = opponent(player);
  }
}

void annotate_move(SgfTree& tree, int index, const MoveReview& move, Shape shape) {
  SgfNode& node = tree.nodes[index];
  const std::string heat =
      move.temperature ? fmt::format(", temperature {:.1f}", *move.temperature) : "";
  set_own_comment(
      node, value_text(move.value) + heat + (move.mistake ? "\n" + mistake_text(move, shape) : ""));
  // Sabaki draws its graph from this.
  node.set("SBKV", fmt::format("{:.2f}", 100 * move.value.winrate()));
  if (!move.mistake) return;
  const auto is_there = [&](const char* name) { return node.find(name) != nullptr; };
  if (std::ranges::none_of(std::array{"BM", "DO", "IT", "TE"}, is_there)) node.set("BM", "1");
  add_better_line(tree, node.parent, move.turn.player, *move.mistake, shape);
}

std::string summary_text(const std::vector<MoveReview>& moves, Shape shape) {
  std::vector<MoveReview> mistakes = mistakes_of(moves);
  if (mistakes.empty()) return "No mistake was found.";
  mistakes.resize(std::min(mistakes.size(), kMistakesInSummary));
  std::string text = "The biggest mistakes:";
  for (const MoveReview& move : mistakes) text += "\n" + mistake_text(move, shape);
  return text;
}

}  // namespace

std::string mistake_text(const MoveReview& move, Shape shape) {
  const Mistake& mistake = move.mistake.value();
  return fmt::format("Move {}, {} {}, loses {:.1f} points and {:.0f}% of win rate. Better is {}.",
                     move.number, move.turn.player == Color::black ? "Black" : "White",
                     vertex_text(move.turn.move, shape), std::max(0.0F, mistake.points_lost),
                     std::max(0.0F, 100 * mistake.winrate_lost),
                     vertex_text(mistake.better_line.front(), shape));
}

nlohmann::json review_json(const MoveReview& move, Shape shape) {
  nlohmann::json json = {{"number", move.number},
                         {"player", sgf_value(move.turn.player)},
                         {"move", vertex_text(move.turn.move, shape)},
                         {"winrate", rounded(move.value.winrate(), 1e4)},
                         {"score", rounded(move.value.score, 100)}};
  if (move.temperature) json["temperature"] = rounded(*move.temperature, 100);
  if (!move.mistake) return json;
  json.update({{"better", vertex_list(move.mistake->better_line, shape)},
               {"winrate_lost", rounded(move.mistake->winrate_lost, 1e4)},
               {"points_lost", rounded(move.mistake->points_lost, 100)},
               {"cost", rounded(move.mistake->cost, 100)}});
  return json;
}

std::string review_terms(const std::string& network, int visits, const SgfGame& game) {
  return fmt::format("Reviewed with the network {} at {}, {} rules and komi {}.", network,
                     counted(visits, "visit"), rules_text(rules_of(game)), game.komi);
}

void annotate(SgfTree& tree, Shape shape, const std::vector<MoveReview>& moves,
              const std::string& terms) {
  size_t next = 0;
  for (const int index : tree.main_line()) {
    if (tree.nodes[index].move() != nullptr && next < moves.size())
      annotate_move(tree, index, moves[next++], shape);
  }
  set_own_comment(tree.root(), summary_text(moves, shape) + "\n" + terms);
}

}  // namespace keima
