#include "app/serve/line.h"

#include <algorithm>
#include <ranges>

#include "app/serve/record_json.h"
#include "core/notation.h"
#include "core/sgf_reader.h"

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
  const auto passes = std::ranges::find_if_not(game.moves.rbegin(), game.moves.rend(), is_a_pass) -
                      game.moves.rbegin();
  return position.is_over() && passes >= 2 && passes % 2 == 0;
}

std::optional<size_t> Line::first_ending() const {
  for (size_t count = 2; count <= game.moves.size(); ++count) {
    if (is_a_pass(game.moves[count - 2]) && is_a_pass(game.moves[count - 1])) return count;
  }
  return std::nullopt;
}

}  // namespace keima
