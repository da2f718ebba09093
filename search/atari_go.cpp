#include "search/atari_go.h"

#include <algorithm>

namespace keima {
namespace {

// Other moves stay open, for a weak level that overlooks the threat.
constexpr float kEscapeLead = 5;

}  // namespace

std::vector<Move> winning_captures(const Position& position) {
  std::vector<Move> moves;
  if (!position.rules().first_capture_wins) return moves;
  const Board& board = position.board();
  const Color victim = opponent(position.to_move());
  (board.empty_points() & board.stones(victim).around(board.stride())).for_each([&](Cell cell) {
    if (board.is_last_liberty(cell, victim) && position.is_legal(board.move(cell)))
      moves.push_back(board.move(cell));
  });
  return moves;
}

void favour_escapes(const Position& position, std::span<const Move> moves,
                    std::span<float> logits) {
  if (!position.rules().first_capture_wins) return;
  const Board& board = position.board();
  const float top = std::ranges::max(logits);
  for (size_t i = 0; i < moves.size(); ++i) {
    if (!moves[i].is_pass() && board.is_last_liberty(board.cell(moves[i]), position.to_move()))
      logits[i] = top + kEscapeLead;
  }
}

}  // namespace keima
