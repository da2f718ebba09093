#include "engine/ending/sensible_moves.h"

#include <algorithm>
#include <cmath>

#include "core/scoring.h"
#include "core/seki.h"

namespace keima {
namespace {

constexpr float kSettledOwnership = 0.15F;
constexpr int kLargestClosedSpace = 8;
constexpr float kDecidedOwnership = 0.8F;
constexpr int kMostUndecidedAtTheEnd = 30;

bool is_settled(const Board& board, const Owners& owners, const DeadStoneEstimate& estimate,
                Move point) {
  const Color owner = owners[board.cell(point)];
  if (owner == Color::empty) return false;
  const std::vector<float>& attacked = estimate.ownership[static_cast<int>(opponent(owner))];
  return static_cast<float>(sign(owner)) * attacked[board.shape().index(point)] > kSettledOwnership;
}

bool is_sacrifice_in_seki(const Board& board, const Groups& groups, Cell cell, Color player) {
  return board.liberties_after(cell, player) < 2 &&
         std::ranges::any_of(
             board.neighbours(cell), [&](Cell next) { return groups.in_seki[next]; });
}

}  // namespace

std::vector<Move> sensible_moves(const Position& position) {
  std::vector<Move> moves;
  position.board().for_each_point([&](Move move, Cell cell) {
    if (position.board().at(cell) == Color::empty && is_sensible(position, move, cell))
      moves.push_back(move);
  });
  if (moves.empty()) moves.push_back(Move::pass());
  return moves;
}

std::vector<Move> moves_to_play_out(const Position& position) {
  std::vector<Move> moves = sensible_moves(position);
  if (moves.front().is_pass()) return moves;
  const Board& board = position.board();
  const Owners owners = area_owners(board);
  const auto fills_neutral_point = [&](Move move) {
    return can_fill_dame(board, owners, board.cell(move), position.to_move());
  };
  if (std::ranges::none_of(moves, fills_neutral_point)) moves.push_back(Move::pass());
  return moves;
}

std::vector<Move> capturing_moves(const Position& position, std::span<const Move> dead) {
  const Board& board = position.board();
  const Color us = position.to_move();
  CellMap<bool> is_target_liberty(board, false);
  for (const Move stone : dead) {
    if (board.at(stone) == us) continue;
    for (const Cell next : board.neighbours(board.cell(stone))) is_target_liberty[next] = true;
  }
  // Where no liberty can be filled safely, it takes an approach move or a sacrifice.
  std::vector<Move> safe_liberties;
  std::vector<Move> others;
  board.for_each_point([&](Move move, Cell cell) {
    if (!position.is_legal(move) || board.is_true_eye(cell, us)) return;
    const bool safe = is_target_liberty[cell] && board.liberties_after(cell, us) > 1;
    (safe ? safe_liberties : others).push_back(move);
  });
  return safe_liberties.empty() ? others : safe_liberties;
}

bool must_capture(const Position& position, std::span<const Move> dead) {
  const auto result = [&](std::span<const Move> removed) {
    return Value::of_result(lead_of(position.to_move(), position, removed)).winrate();
  };
  return result(dead) > result(provably_dead(position));
}

bool is_nearly_over(const Position& position, const DeadStoneEstimate& estimate) {
  const std::vector<float> ownership = ownership_of(position.board(), estimate.dead);
  return std::ranges::count(ownership, 0) * 6 <= position.shape().area();
}

bool has_open_borders(const Position& position, const DeadStoneEstimate& estimate) {
  const Board& board = position.board();
  const Owners owners = area_owners(board, estimate.dead);
  CellSet left;
  board.for_each_point([&](Move, Cell cell) {
    if (owners[cell] == Color::empty) left.add(cell);
  });
  while (left.any()) {
    const CellSet region = CellSet::only(left.first()).flooded(left, board.stride());
    if (region.count() > kLargestClosedSpace) return true;
    left = left - region;
  }
  return false;
}

std::vector<Move> fighting_moves(const Position& position, const DeadStoneEstimate& estimate) {
  const Board& board = position.board();
  const Color us = position.to_move();
  const std::vector<float>& ownership = estimate.ownership[static_cast<int>(us)];
  const Owners owners = area_owners(board, estimate.dead);
  const auto is_undecided = [&](Cell cell) {
    // A point that the count already gives the player is not worth a fight.
    return owners[cell] != us &&
           std::abs(ownership[board.shape().index(board.move(cell))]) < kDecidedOwnership;
  };
  // Rollouts are unsure of any large territory and the stones in it, so that alone shows no fight.
  // But a border is only a guess if it takes most of a player's stones for dead, and is unsure.
  int stones_at_stake = 0;
  board.stones(us).for_each([&](Cell stone) { stones_at_stake += is_undecided(stone) ? 1 : 0; });
  const bool trusts_borders = 2 * stones_at_stake <= board.stone_count(us);
  int undecided = 0;
  std::vector<Move> moves;
  board.for_each_point([&](Move move, Cell cell) {
    if (!is_undecided(cell) || (trusts_borders && owners[cell] != Color::empty)) return;
    ++undecided;
    if (position.is_legal(move) && !board.is_true_eye(cell, us) &&
        board.liberties_after(cell, us) > 1)
      moves.push_back(move);
  });
  return undecided > kMostUndecidedAtTheEnd ? moves : std::vector<Move>();
}

std::vector<Move> open_moves(const Position& position, const DeadStoneEstimate& estimate) {
  const Board& board = position.board();
  const Owners owners = area_owners(board, estimate.dead);
  const Groups groups = survey_groups(board, owners);
  std::vector<Move> moves;
  bool can_fill = false;
  board.for_each_point([&](Move move, Cell cell) {
    if (!position.is_legal(move) || is_settled(board, owners, estimate, move)) return;
    if (is_sacrifice_in_seki(board, groups, cell, position.to_move())) return;
    moves.push_back(move);
    can_fill |= can_fill_dame(board, owners, cell, position.to_move());
  });
  if (!can_fill) moves.push_back(Move::pass());
  return moves;
}

}  // namespace keima
