#include "search/ending.h"

#include <algorithm>

#include "core/scoring.h"

namespace keima {
namespace {

constexpr float kSettledOwnership = 0.15F;

bool is_settled(const Board& board, const Owners& owners, const Judgement& judgement, Move point) {
  const Color owner = owners[board.cell(point)];
  if (owner == Color::empty) return false;
  const std::vector<float>& attacked = judgement.ownership[static_cast<int>(opponent(owner))];
  return static_cast<float>(sign(owner)) * attacked[board.shape().index(point)] > kSettledOwnership;
}

}  // namespace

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
    return Value::of_result(static_cast<float>(sign(position.to_move())) * score(position, removed))
        .winrate();
  };
  return result(dead) > result(provably_dead(position));
}

bool is_nearly_over(const Position& position, const Judgement& judgement) {
  const std::vector<float> ownership = ownership_of(position.board(), judgement.dead);
  return std::ranges::count(ownership, 0) * 6 <= position.shape().area();
}

std::vector<Move> open_moves(const Position& position, const Judgement& judgement) {
  const Board& board = position.board();
  const Owners owners = area_owners(board, judgement.dead);
  std::vector<Move> moves;
  bool can_fill = false;
  board.for_each_point([&](Move move, Cell cell) {
    if (!position.is_legal(move) || is_settled(board, owners, judgement, move)) return;
    moves.push_back(move);
    can_fill |= owners[cell] == Color::empty && board.liberties_after(cell, position.to_move()) > 1;
  });
  if (!can_fill) moves.push_back(Move::pass());
  return moves;
}

}  // namespace keima
