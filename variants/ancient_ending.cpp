#include "variants/ancient_ending.h"

#include <tuple>

#include "core/pass_alive.h"
#include "core/scoring.h"

namespace keima {
namespace {

int count_parts(CellSet cells, int stride) {
  int parts = 0;
  for (; cells.any(); ++parts) cells = cells - CellSet::only(cells.first()).flooded(cells, stride);
  return parts;
}

}  // namespace

bool is_intruded_on(const Position& position, std::span<const Move> dead) {
  const Move last = position.recent_move(0).value_or(Move::pass());
  return !last.is_pass() &&
         area_owners(position.board(), dead)[position.board().cell(last)] == position.to_move();
}

std::optional<Move> costless_move(const Position& position, std::span<const Move> dead) {
  if (position.is_legal(Move::prisoner())) return Move::prisoner();
  const Board& board = position.board();
  const Color us = position.to_move();
  const Owners owners = area_owners(board, dead);
  const CellSet secure = pass_alive_cells(board, us, false);
  std::optional<Move> best;
  std::tuple<int, int, int> best_merit;
  board.for_each_point([&](Move move, Cell cell) {
    if (owners[cell] != us || !position.is_legal(move) || board.liberties_after(cell, us) < 2)
      return;
    Board after = board;
    after.play(cell, us);
    const CellSet now_secure = pass_alive_cells(after, us, false);
    // Until a group is beyond doubt, it divides its space, and fills no eye.
    if ((secure - now_secure).any() || (!now_secure.has(cell) && board.is_true_eye(cell, us)))
      return;
    const CellSet empty = after.empty_points();
    const std::tuple merit(now_secure.count(), count_parts(empty, board.stride()),
                           (CellSet::only(cell).around(board.stride()) & empty).count());
    if (!best || merit > best_merit) std::tie(best, best_merit) = std::pair(move, merit);
  });
  return best;
}

}  // namespace keima
