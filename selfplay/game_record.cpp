#include "selfplay/game_record.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "core/notation.h"
#include "engine/move_comment.h"

namespace keima {
namespace {

constexpr float kMaxWeight = 100;

bool is_player(Color color) { return color == Color::black || color == Color::white; }

bool makes_sense(const MoveRecord& move, const GameRecord& game) {
  const auto is_sound = [&](const TargetShare& entry) {
    return entry.share > 0 && (entry.move.is_pass() || game.shape.contains(entry.move));
  };
  return is_player(move.turn.player) && move.network < game.networks.size() && move.weight >= 0 &&
         move.weight <= kMaxWeight && (move.weight == 0 || !move.target.empty()) &&
         std::isfinite(move.value.win + move.value.draw + move.value.score) &&
         std::ranges::all_of(move.target, is_sound);
}

}  // namespace

Position start_position(const GameRecord& game) {
  const Color first = game.moves.empty() ? Color::black : game.moves.front().turn.player;
  return {set_up_board(game.shape, game.setup), rules_named(game.rules), game.komi, first};
}

void validate(const GameRecord& game) {
  Position position = start_position(game);
  if (!std::isfinite(game.komi + game.score) || game.ownership.size() != game.shape.area() ||
      std::ranges::any_of(game.ownership, [](int owner) { return std::abs(owner) > 1; })) {
    throw Error("its result makes no sense");
  }
  for (const MoveRecord& move : game.moves) {
    const int number = position.move_count() + 1;
    if (!makes_sense(move, game)) throw Error("move {} makes no sense", number);
    position.set_to_move(move.turn.player);
    if (!position.is_legal(move.turn.move)) throw Error("move {} is illegal", number);
    position.play(move.turn.move);
  }
}

SgfGame to_sgf(const GameRecord& game) {
  const std::string name = game.networks.empty() ? "Keima" : "Keima " + game.networks.back();
  SgfGame sgf{game.shape, game.komi, game.rules, name, name, result_text(game.score),
              game.setup, {}};
  for (const MoveRecord& move : game.moves) {
    sgf.moves.push_back({move.turn, move.visits > 0 ? move_comment(move.value, move.visits) : ""});
  }
  return sgf;
}

}  // namespace keima
