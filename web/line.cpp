#include "web/line.h"

#include <algorithm>
#include <ranges>

#include "core/notation.h"
#include "records/sgf/reader.h"
#include "web/record_json.h"

namespace keima {
namespace {

SgfGame game_of(const SgfTree& tree) {
  SgfGame game = read_main_line(tree);
  assume_missing_komi(game);
  return game;
}

bool is_a_pass(const SgfGame::Node& node) { return node.turn.move.is_pass(); }

}  // namespace

Line::Line(SgfTree nodes)
    : tree(std::move(nodes)),
      game(game_of(tree)),
      position(replay_as_recorded(game, rules_of(game))) {}

Line::Line(const Fields& fields) : Line(line_from_json(fields.list("line"))) {}

Move Line::vertex(const std::string& text) const {
  if (const std::optional<Move> move = parse_any_move(text, shape())) return *move;
  throw Error("'{:.20}' is not on the board", text);
}

bool Line::ends_with_passes() const {
  auto passes = std::ranges::find_if_not(game.moves.rbegin(), game.moves.rend(), is_a_pass) -
                game.moves.rbegin();
  if (position.took_button(static_cast<int>(passes) - 1)) --passes;
  return position.is_over() && passes >= 2 && passes % 2 == 0;
}

std::optional<size_t> Line::first_ending() const {
  // The pass that takes the button ends nothing.
  size_t first = 0;
  if (position.rules().has_button)
    first = std::ranges::find_if(game.moves, is_a_pass) - game.moves.begin() + 1;
  for (size_t count = first + 2; count <= game.moves.size(); ++count) {
    if (is_a_pass(game.moves[count - 2]) && is_a_pass(game.moves[count - 1])) return count;
  }
  return std::nullopt;
}

}  // namespace keima
