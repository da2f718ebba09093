#include "match/thinker.h"

#include "core/scoring.h"
#include "match/baselines.h"
#include "search/ending.h"

namespace keima {

Thinker::Thinker(const Player& player, const Position& start, uint64_t seed)
    : player_(player),
      random_(seed),
      salt_(random_.next()),
      search_(start, player.thinking.search) {}

void Thinker::start_move() {
  has_doubted_pass_ = false;
  start_search(player_.kind == Player::Kind::random ? sensible_moves(search_.position())
                                                    : std::vector<Move>());
}

void Thinker::start_search(std::vector<Move> moves) {
  SearchPlan plan;
  plan.visits = player_.thinking.play.visit_limit();
  // With one visit, this draws the move from the even policy.
  if (player_.kind == Player::Kind::random) plan.root.temperature = 1;
  plan.moves = std::move(moves);
  plan.salt = salt_;
  plan.seed = random_.next();
  search_.start(std::move(plan));
}

std::optional<Move> Thinker::finish_search() {
  const Move move = search_.result().move;
  if (!move.is_pass() || player_.kind != Player::Kind::network || has_doubted_pass_) return move;
  std::vector<Move> better = moves_before_passing(search_.position(), evaluator());
  if (better.empty()) return move;
  has_doubted_pass_ = true;
  start_search(std::move(better));
  return std::nullopt;
}

std::vector<Move> Thinker::dead_stones() const {
  if (player_.kind != Player::Kind::network) return provably_dead(search_.position());
  return keima::dead_stones(search_.position(), evaluator());
}

}  // namespace keima
