#include "search/judgement.h"

#include <cmath>

#include "core/pass_alive.h"
#include "core/scoring.h"
#include "search/ownership_mean.h"
#include "search/rollouts.h"

namespace keima {
namespace {

constexpr int kRolloutsForEachSide = 200;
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

std::vector<Move> dead_stones(const Position& position, const Judgement& judgement) {
  const Board& board = position.board();
  CellMap<float> chain_ownership(board, 0);
  board.for_each_point([&](Move move, Cell cell) {
    if (!board.has_stone(cell)) return;
    const int index = board.shape().index(move);
    const float black = (judgement.ownership[0][index] + judgement.ownership[1][index]) / 2;
    chain_ownership[board.chain(cell)] += static_cast<float>(sign(board.at(cell))) * black /
                                          static_cast<float>(board.chain_size(cell));
  });

  const Owners proven = pass_alive_area(board, position.rules().suicide);
  std::vector<Move> dead;
  board.for_each_point([&](Move move, Cell cell) {
    if (!board.has_stone(cell)) return;
    const bool is_dead = proven[cell] == Color::empty ? chain_ownership[board.chain(cell)] < 0
                                                      : proven[cell] != board.at(cell);
    if (is_dead) dead.push_back(move);
  });
  return dead;
}

// The mean of draw(first player, round) for each player.
template <typename Draw>
Judgement mean_of(const Draw& draw, int fewest, int most,
                  const std::function<bool()>& should_stop) {
  std::array<OwnershipMean, 2> means;
  for (int round = 0; round < most && (round < fewest || !should_stop()); ++round) {
    for (const Color first : {Color::black, Color::white})
      means[static_cast<int>(first)].add(draw(first, round), 1);
  }
  return {{means[0].mean(), means[1].mean()}, {}};
}

Judgement by_network(const Position& position, Evaluator& evaluator,
                     const std::function<bool()>& should_stop) {
  const auto look = [&](Color first, int round) {
    return network_ownership(position, first, evaluator, round);
  };
  return mean_of(look, 1, kLooksForEachSide, should_stop);
}

Judgement by_rollouts(const Position& position, Evaluator& evaluator,
                      const std::function<bool()>& should_stop) {
  Random random(position.board().hash());
  const auto play = [&](Color first, int) { return roll_out(position.board(), first, random); };
  Judgement judgement = mean_of(play, kFewestRollouts, kRolloutsForEachSide, should_stop);
  if (!evaluator.traits(position.shape()).is_usual_board) return judgement;
  for (const Color first : {Color::black, Color::white}) {
    std::vector<float>& ownership = judgement.ownership[static_cast<int>(first)];
    const std::vector<float> guess = network_ownership(position, first, evaluator);
    for (size_t i = 0; i < ownership.size(); ++i)
      ownership[i] = std::lerp(ownership[i], guess[i], kNetworkShare);
  }
  return judgement;
}

}  // namespace

Judgement network_judgement(const Position& position, Evaluator& evaluator) {
  return by_network(position, evaluator, [] { return false; });
}

Judgement judge(const Position& position, Evaluator& evaluator,
                const std::function<bool()>& should_stop) {
  const auto method = evaluator.traits(position.shape()).knows_endings ? by_network : by_rollouts;
  Judgement judgement = method(position, evaluator, should_stop);
  judgement.dead = dead_stones(position, judgement);
  return judgement;
}

}  // namespace keima
