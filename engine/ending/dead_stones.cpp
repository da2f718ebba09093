#include "engine/ending/dead_stones.h"

#include <algorithm>
#include <cmath>

#include "core/pass_alive.h"
#include "core/scoring.h"
#include "core/standard_view.h"
#include "engine/ending/group_status.h"
#include "engine/ending/rollouts.h"
#include "search/ownership_mean.h"

namespace keima {
namespace {

constexpr int kRolloutsForEachSide = 200;
constexpr int kRolloutsBesideExpert = 40;  // They only raise doubts.
constexpr int kFewestRollouts = 4;
// A small network is slow to call a group dead, and misleads on a board that it has seldom seen.
constexpr float kNetworkShare = 1.0F / 3;
constexpr int kLooksForEachSide =
    4;  // By a network that needs no rollouts, each under some symmetry.

// It has no history, since after a pass the network expects the game to end with every stone alive.
std::vector<float> network_ownership(const Position& position, Color first, Evaluator& evaluator,
                                     uint64_t salt = 0) {
  Position fresh = as_capture_game(position);
  fresh.set_board(position.board(), first);
  std::vector<float> ownership = evaluator.evaluate(fresh, salt).ownership;
  for (float& owner : ownership) owner *= static_cast<float>(sign(first));
  return ownership;
}

Life life_by(const Position& position, const DeadStoneEstimate& estimate) {
  const Board& board = position.board();
  CellMap<float> chain_ownership(board, 0);
  board.for_each_point([&](Move move, Cell cell) {
    if (!board.has_stone(cell)) return;
    const int index = board.shape().index(move);
    const float black = (estimate.ownership[0][index] + estimate.ownership[1][index]) / 2;
    chain_ownership[board.chain(cell)] += static_cast<float>(sign(board.at(cell))) * black /
                                          static_cast<float>(board.chain_size(cell));
  });

  const Owners proven = pass_alive_area(board, position.rules().suicide);
  Life life(board, 0);
  board.for_each_point([&](Move, Cell cell) {
    if (!board.has_stone(cell)) return;
    life[cell] = proven[cell] == Color::empty     ? chain_ownership[board.chain(cell)]
                 : proven[cell] == board.at(cell) ? 1
                                                  : -1;
  });
  return life;
}

// The mean of draw(first player, round) for each player.
template <typename Draw>
DeadStoneEstimate mean_of(const Draw& draw, int fewest, int most,
                          const std::function<bool()>& should_stop) {
  std::array<OwnershipMean, 2> means;
  for (int round = 0; round < most && (round < fewest || !should_stop()); ++round) {
    for (const Color first : {Color::black, Color::white})
      means[static_cast<int>(first)].add(draw(first, round), 1);
  }
  return {{means[0].mean(), means[1].mean()}, {}};
}

DeadStoneEstimate by_network(const Position& position, Evaluator& evaluator,
                             const std::function<bool()>& should_stop) {
  const auto look = [&](Color first, int round) {
    return network_ownership(position, first, evaluator, round);
  };
  return mean_of(look, 1, kLooksForEachSide, should_stop);
}

DeadStoneEstimate by_rollouts(const Board& board, int rollouts,
                              const std::function<bool()>& should_stop) {
  Random random(board.hash());
  const auto play = [&](Color first, int) { return roll_out(board, first, random); };
  return mean_of(play, kFewestRollouts, rollouts, should_stop);
}

DeadStoneEstimate with_network(DeadStoneEstimate estimate, const Position& position,
                               Evaluator& evaluator) {
  if (!evaluator.capabilities(position.shape()).is_usual_board) return estimate;
  for (const Color first : {Color::black, Color::white}) {
    std::vector<float>& ownership = estimate.ownership[static_cast<int>(first)];
    const std::vector<float> guess = network_ownership(position, first, evaluator);
    for (size_t i = 0; i < ownership.size(); ++i)
      ownership[i] = std::lerp(ownership[i], guess[i], kNetworkShare);
  }
  return estimate;
}

DeadStoneEstimate judge_as_laid(const Position& position, const Rules& rules, Evaluator& evaluator,
                                const std::function<bool()>& should_stop) {
  const Board& board = position.board();
  const bool is_expert = evaluator.capabilities(position.shape()).knows_endings;
  const DeadStoneEstimate rolled =
      by_rollouts(board, is_expert ? kRolloutsBesideExpert : kRolloutsForEachSide, should_stop);
  DeadStoneEstimate estimate = is_expert ? by_network(position, evaluator, should_stop)
                                         : with_network(rolled, position, evaluator);
  Impression first{life_by(position, estimate), life_by(position, rolled), {}, is_expert};
  std::ranges::transform(estimate.ownership[0], estimate.ownership[1],
                         std::back_inserter(first.ownership),
                         [](float one, float other) { return (one + other) / 2; });
  const Life life = settle_groups(board, rules, first, should_stop);
  estimate.dead = dead_at_the_end(board, life);

  // Where the verdict has overruled the first impression, the ownership follows it.
  const std::vector<float> before = ownership_of(board, likely_dead(board, first.life));
  const std::vector<float> after = ownership_of(board, estimate.dead);
  bool is_proven = true;
  board.for_each_point([&](Move point, Cell cell) {
    const int i = board.shape().index(point);
    is_proven &= !board.has_stone(cell) || after[i] == before[i] || std::abs(life[cell]) == 1;
  });
  for (size_t i = 0; i < after.size(); ++i) {
    if (after[i] == before[i]) continue;
    estimate.ownership[0][i] = estimate.ownership[1][i] = is_proven ? after[i] : after[i] / 2;
  }
  return estimate;
}

}  // namespace

DeadStoneEstimate network_estimate(const Position& position, Evaluator& evaluator) {
  return by_network(position, evaluator, [] { return false; });
}

DeadStoneEstimate quick_dead_stones(const Position& position, Evaluator& evaluator,
                                    const std::function<bool()>& should_stop) {
  DeadStoneEstimate estimate =
      evaluator.capabilities(position.shape()).knows_endings
          ? by_network(position, evaluator, should_stop)
          : with_network(by_rollouts(position.board(), kRolloutsForEachSide, should_stop), position,
                         evaluator);
  estimate.dead = likely_dead(position.board(), life_by(position, estimate));
  return estimate;
}

DeadStoneEstimate estimate_dead_stones(const Position& position, Evaluator& evaluator,
                                       const std::function<bool()>& should_stop) {
  // Life and death depend on the stones and the rules alone, so there is no komi.
  const StandardView view(position.board());
  const Rules& rules = position.rules();
  const Position standard(view.board(), {.ko = rules.ko, .suicide = rules.suicide}, 0);
  const DeadStoneEstimate seen = judge_as_laid(standard, rules, evaluator, should_stop);

  const Shape shape = position.shape();
  DeadStoneEstimate estimate;
  position.board().for_each_point([&](Move point, Cell) {
    const Move image = view.to_view(point);
    for (const Color first : {Color::black, Color::white}) {
      estimate.ownership[static_cast<int>(first)].push_back(
          static_cast<float>(sign(view.color(Color::black))) *
          seen.ownership[static_cast<int>(view.color(first))][shape.index(image)]);
    }
    if (std::ranges::count(seen.dead, image) > 0) estimate.dead.push_back(point);
  });
  return estimate;
}

}  // namespace keima
