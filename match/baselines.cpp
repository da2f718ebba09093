#include "match/baselines.h"

#include "base/random.h"
#include "core/scoring.h"
#include "engine/ending/sensible_moves.h"
#include "net/features/keima_encoder.h"

namespace keima {
namespace {

constexpr float kUnlikelyLogit = -20;
constexpr int kRolloutMovesPerPoint = 3;

Move random_sensible_move(const Position& position, Random& random, std::vector<Move>& empty) {
  const Board& board = position.board();
  empty.clear();
  board.for_each_point([&](Move move, Cell cell) {
    if (board.at(cell) == Color::empty) empty.push_back(move);
  });
  for (; !empty.empty(); empty.pop_back()) {
    std::swap(empty[random.below(std::ssize(empty))], empty.back());
    if (is_sensible(position, empty.back(), board.cell(empty.back()))) return empty.back();
  }
  return Move::pass();
}

}  // namespace

uint64_t UniformEvaluator::key(const Position& position) const {
  return KeimaEncoder().key(position);
}

void UniformEvaluator::submit(Batch& batch) {
  for (const Request& request : batch.requests) {
    const Position& position = *request.position;
    const int area = position.shape().area();
    Evaluation& result = *request.result;
    result.policy.assign(area + 1, kUnlikelyLogit);
    for (const Move move : sensible_moves(position))
      result.policy[position.shape().index(move)] = 0;
    result.value = {0.5F, 0, 0};
    result.ownership.assign(request.with_ownership ? area : 0, 0);
    estimate(position, request.key, result);
  }
}

void RolloutEvaluator::estimate(const Position& position, uint64_t key, Evaluation& result) const {
  Random random(mix(seed_, key));
  Position game = position;
  std::vector<Move> scratch;
  for (int left = kRolloutMovesPerPoint * game.shape().area(); left > 0; --left) {
    game.play(random_sensible_move(game, random, scratch));
    if (game.is_over()) break;
  }
  const int side = sign(position.to_move());
  result.value = Value::of_result(static_cast<float>(side) * score(game));
  if (result.ownership.empty()) return;
  const Owners owners = area_owners(game.board());
  game.board().for_each_point([&](Move move, Cell cell) {
    if (owners[cell] == Color::empty) return;
    result.ownership[game.shape().index(move)] = static_cast<float>(side * sign(owners[cell]));
  });
}

}  // namespace keima
