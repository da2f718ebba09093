#include "search/ending.h"

#include <span>

#include "core/pass_alive.h"
#include "core/scoring.h"

namespace keima {
namespace {

// Stones in seki lie near zero, and must stay alive.
constexpr float kDeadOwnership = -0.3F;

// For Black, with each side to move. The positions have no history, since after a pass the network
// expects the game to end with every stone alive.
std::vector<float> mean_ownership(const Position& position, Evaluator& evaluator) {
  std::vector<float> mean(position.shape().area());
  for (const Color player : {Color::black, Color::white}) {
    const Position fresh(position.board(), position.rules(), position.komi(), player);
    const std::vector<float> ownership = evaluator.evaluate(fresh).ownership;
    for (int i = 0; i < mean.size(); ++i)
      mean[i] += static_cast<float>(sign(player)) * ownership[i] / 2;
  }
  return mean;
}

// Moves that work towards capturing the opponent's `dead` stones.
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

// The points that are still nobody's.
std::vector<Move> neutral_moves(const Position& position, std::span<const Move> dead) {
  const Owners owners = area_owners(position.board(), dead);
  std::vector<Move> moves;
  position.board().for_each_point([&](Move move, Cell cell) {
    if (owners[cell] == Color::empty && position.is_legal(move)) moves.push_back(move);
  });
  return moves;
}

}  // namespace

std::vector<Move> dead_stones(const Position& position, Evaluator& evaluator) {
  const Board& board = position.board();
  const std::vector<float> ownership = mean_ownership(position, evaluator);
  CellMap<float> chain_ownership(board, 0);
  board.for_each_point([&](Move move, Cell cell) {
    if (!board.has_stone(cell)) return;
    chain_ownership[board.chain(cell)] += static_cast<float>(sign(board.at(cell))) *
                                          ownership[board.shape().index(move)] /
                                          static_cast<float>(board.chain_size(cell));
  });

  const Owners proven = pass_alive_area(board, position.rules().suicide);
  std::vector<Move> dead;
  board.for_each_point([&](Move move, Cell cell) {
    if (!board.has_stone(cell)) return;
    const bool is_dead = proven[cell] == Color::empty
                             ? chain_ownership[board.chain(cell)] < kDeadOwnership
                             : proven[cell] != board.at(cell);
    if (is_dead) dead.push_back(move);
  });
  return dead;
}

std::vector<Move> moves_before_passing(const Position& position, Evaluator& evaluator) {
  const std::vector<Move> dead = dead_stones(position, evaluator);
  const float true_lead = static_cast<float>(sign(position.to_move())) * score(position, dead);
  const float true_result = Value::of_result(true_lead).winrate();
  const float standing_result = Value::of_result(standing_lead(position)).winrate();
  if (true_result > standing_result) return capturing_moves(position, dead);
  if (true_result < standing_result && position.rules().removes_dead_stones) {
    return neutral_moves(position, dead);
  }
  return {};
}

}  // namespace keima
