#include "selfplay/game_record.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "core/notation.h"
#include "core/rules_text.h"
#include "engine/move_comment.h"

namespace keima {
namespace {

constexpr float kMaxWeight = 100;

bool is_player(Color color) { return color == Color::black || color == Color::white; }

bool makes_sense(const MoveRecord& move, const GameRecord& game) {
  const auto is_sound = [&](const TargetShare& entry) {
    return entry.share > 0 && (entry.move.is_pass() || game.shape.contains(entry.move));
  };
  const auto is_share = [](float owner) { return std::abs(owner) <= MoveRecord::kOwnershipSteps; };
  return is_player(move.turn.player) && move.network < game.networks.size() && move.weight >= 0 &&
         move.weight <= kMaxWeight && (move.weight == 0 || !move.target.empty()) &&
         std::isfinite(move.value.win + move.value.draw + move.value.score) &&
         std::ranges::all_of(move.target, is_sound) &&
         (move.ownership.empty() || move.ownership.size() == game.shape.area()) &&
         std::ranges::all_of(move.ownership, is_share);
}

bool makes_sense(const Label& label, const GameRecord& game) {
  const auto is_finite = [](const std::vector<float>& values) {
    return std::ranges::all_of(values, [](float x) { return std::isfinite(x); });
  };
  const auto is_share = [](float owner) { return std::abs(owner) <= Label::kOwnershipSteps; };
  return std::isfinite(label.value.win + label.value.draw + label.value.score) &&
         label.policy.size() == game.shape.area() + 1 && std::ranges::min(label.policy) == 0 &&
         label.ownership.size() == game.shape.area() &&
         std::ranges::all_of(label.ownership, is_share) &&
         label.others.size() == game.other_heads.size() &&
         std::ranges::all_of(label.others, is_finite);
}

}  // namespace

Position start_position(const GameRecord& game) {
  const Color first = game.moves.empty() ? Color::black : game.moves.front().turn.player;
  return {set_up_board(game.shape, game.setup), parse_rules(game.rules), game.komi, first};
}

void validate(const GameRecord& game) {
  Position position = start_position(game);
  const size_t owners = game.labels.empty() ? game.shape.area() : 0;
  if (!std::isfinite(game.komi + game.score) || game.ownership.size() != owners ||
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
  if (!game.labels.empty() && game.networks.empty()) throw Error("it names no teacher");
  for_each_label(game, [&](const Position& /*position*/, const Label& label) {
    if (!makes_sense(label, game))
      throw Error("the label after move {} makes no sense", label.view.move);
  });
}

void for_each_label(const GameRecord& game,
                    const std::function<void(Position, const Label&)>& visit) {
  if (game.labels.empty()) return;
  Position position = start_position(game);
  size_t played = 0;
  for (const Label& label : game.labels) {
    const LabelView& view = label.view;
    if (view.move < played || view.move > game.moves.size() || !is_player(view.to_move) ||
        !(std::abs(view.komi) <= kMaxKomi)) {
      throw Error("the label after move {} is out of place", view.move);
    }
    for (; played < view.move; ++played) {
      position.set_to_move(game.moves[played].turn.player);
      position.play(game.moves[played].turn.move);
    }
    visit(viewed_position(position, view), label);
  }
}

SgfGame to_sgf(const GameRecord& game) {
  const std::string name = game.networks.empty() ? "Keima" : "Keima " + game.networks.back();
  const std::string result = game.labels.empty() ? result_text(game.score) : "";
  SgfGame sgf{game.shape, game.komi, game.rules, name, name, result, game.setup, {}};
  for (const MoveRecord& move : game.moves) {
    sgf.moves.push_back({move.turn, move.visits > 0 ? move_comment(move.value, move.visits) : ""});
  }
  return sgf;
}

}  // namespace keima
