#include "engine/review/annotation.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <regex>

#include "base/text.h"
#include "core/notation.h"
#include "core/rules_text.h"
#include "records/sgf/values.h"

namespace keima {
namespace {

constexpr size_t kMistakesInSummary = 5;
// On a mistake whose BM was there before the review, so that no later review takes it away.
constexpr std::string_view kUsersMarkProperty = "KU";
// The regular expressions recurse on each character.
constexpr size_t kLongestOwnLine = 1000;

std::string value_text(const Value& black) {
  return fmt::format("Black's win rate {:.1f}%, lead {:+.1f}", 100 * black.winrate(),
                     rounded(black.score, 10));
}

// Takes what has that form off the start of the line.
bool remove_form(std::string_view& line, const std::regex& form) {
  const std::string_view start = line.substr(0, kLongestOwnLine);
  std::match_results<std::string_view::const_iterator> found;
  if (!std::regex_search(start.begin(), start.end(), found, form,
                         std::regex_constants::match_continuous))
    return false;
  line = trim(line.substr(found.length()));
  return true;
}

// Replaces an earlier review's words, and keeps all that the user typed around or among them.
// Returns whether those words named a mistake.
bool set_own_comment(SgfNode& node, const std::string& text) {
  static const std::regex opening(
      R"(Keima: ((A better line\. )?Black's win rate \d+\.\d%, lead [-+]\d+\.\d)"
      R"((, temperature -?\d+\.\d)?|No mistake was found\.|The biggest mistakes:))");
  static const std::regex mistake(R"(Move \d+, (Black|White) \S+, loses \d+\.\d points and \d+% )"
                                  R"(of win rate\. Better is [^ .]+\.)");
  static const std::regex terms(R"(Reviewed with the network .+? at [\d,]+ visits?, .+? rules and )"
                                R"(komi -?\d+(\.\d+)?\.( The review ends at move \d+\.)?)");
  const SgfProperty* old = node.find("C");
  const std::string comment = old != nullptr ? old->value() : "";
  const std::string own = "Keima: " + text;
  std::vector<std::string_view> lines;
  bool is_placed = false;
  bool is_in_review = false;
  bool had_mistake = false;
  for (size_t start = 0; !comment.empty() && start <= comment.size();) {
    std::string_view line =
        std::string_view(comment).substr(start, comment.find('\n', start) - start);
    start += line.size() + 1;
    if (trim(line).empty()) {
      is_in_review = false;
      lines.push_back(line);
      continue;
    }
    if (remove_form(line, opening)) {
      is_in_review = true;
      if (!std::exchange(is_placed, true)) lines.emplace_back(own);
    } else if (is_in_review && remove_form(line, mistake)) {
      had_mistake = true;
    } else if (is_in_review) {
      remove_form(line, terms);
    }
    if (!line.empty()) lines.push_back(line);
  }
  if (!is_placed && !lines.empty()) lines.emplace_back();
  if (!is_placed) lines.emplace_back(own);
  node.set("C", fmt::to_string(fmt::join(lines, "\n")));
  return had_mistake;
}

void set_bad_move_mark(SgfNode& node, bool was_mistake, bool is_mistake) {
  const auto is_there = [&](std::string_view name) { return node.find(name) != nullptr; };
  const bool is_own = was_mistake && is_there("BM") && node.find("BM")->value() == "1" &&
                      !is_there(kUsersMarkProperty);
  std::erase_if(node.properties, [&](const SgfProperty& property) {
    return property.name == kUsersMarkProperty || (is_own && !is_mistake && property.name == "BM");
  });
  if (!is_mistake || is_own) return;
  if (is_there("BM")) node.set(kUsersMarkProperty, "BM");
  if (std::ranges::none_of(std::array{"BM", "DO", "IT", "TE"}, is_there)) node.set("BM", "1");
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
  const bool was_mistake = set_own_comment(
      node, value_text(move.value) + heat + (move.mistake ? "\n" + mistake_text(move, shape) : ""));
  // Sabaki draws its graph from this.
  node.set("SBKV", fmt::format("{:.2f}", 100 * move.value.winrate()));
  set_bad_move_mark(node, was_mistake, move.mistake.has_value());
  if (!move.mistake) return;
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
