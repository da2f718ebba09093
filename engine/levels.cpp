#include "engine/levels.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.h"

namespace keima {
namespace {

struct Level {
  int visits;
  double noticed_share;  // Of the natural moves.
};

constexpr std::array<Level, kFullLevel - 1> kLevels = {
    {{1, 0.06}, {1, 0.14}, {1, 0.27}, {1, 0.5}, {1, 1}, {8, 1}, {30, 1}, {100, 1}, {400, 1}}};
constexpr int kFewestNoticed = 2;
constexpr float kSettled = 0.9F;
constexpr int kNearby = 2;
// How much likelier a move is to be noticed near the last one, or where it answers an atari.
constexpr double kSalience = 4;

template <typename Test>
bool any_neighbour(const Board& board, Cell cell, Test test) {
  return std::ranges::any_of(board.neighbours(cell), test);
}

// Beginners soon learn not to fill an eye, put themselves in atari, or play alone on the edge.
bool is_natural(const Position& position, Cell cell) {
  const Board& board = position.board();
  const Color player = position.to_move();
  const bool is_on_edge =
      any_neighbour(board, cell, [&](Cell next) { return board.at(next) == Color::edge; });
  const bool touches_stone =
      any_neighbour(board, cell, [&](Cell next) { return board.has_stone(next); });
  return board.is_last_liberty(cell, opponent(player)) ||
         (!board.is_true_eye(cell, player) && board.liberties_after(cell, player) > 1 &&
          (!is_on_edge || touches_stone));
}

double salience(const Position& position, Move move) {
  const Board& board = position.board();
  const Move last = position.recent_move(0).value_or(Move::pass());
  const bool is_near = !last.is_pass() && std::abs(last.x() - move.x()) <= kNearby &&
                       std::abs(last.y() - move.y()) <= kNearby;
  const bool is_urgent = board.is_last_liberty(board.cell(move), Color::black) ||
                         board.is_last_liberty(board.cell(move), Color::white);
  return (is_near ? kSalience : 1) * (is_urgent ? kSalience : 1);
}

// The network says when to pass and which points are settled, so that a game ends in good order.
std::vector<Move> noticed_moves(const Position& position, const Evaluation& view, double share,
                                Random& random) {
  const Shape shape = position.shape();
  std::vector<Move> legal;
  position.legal_moves(legal);
  const Move best =
      std::ranges::max(legal, {}, [&](Move move) { return view.policy[shape.index(move)]; });
  if (!best.is_point()) return {best};
  std::vector<Move> natural;
  std::vector<float> weights;
  for (const Move move : legal) {
    if (!move.is_point() || !is_natural(position, position.board().cell(move))) continue;
    if (move != best && std::abs(view.ownership[shape.index(move)]) > kSettled) continue;
    natural.push_back(move);
    weights.push_back(static_cast<float>(salience(position, move)));
  }
  const int all = static_cast<int>(natural.size());
  const int count = std::min(all, std::max<int>(kFewestNoticed, std::lround(share * all)));
  std::vector<Move> noticed;
  for (int i = 0; i < count; ++i) {
    const int drawn = random.pick(weights);
    noticed.push_back(natural[drawn]);
    weights[drawn] = 0;
  }
  return noticed.empty() ? std::vector{best} : noticed;
}

}  // namespace

std::string describe_level(int level) {
  if (level == kFullLevel) return "full strength";
  const auto [visits, share] = kLevels[level - 1];
  if (share < 1) return fmt::format("sees {:.0f}% of the moves", 100 * share);
  return visits == 1 ? "no reading ahead" : "up to " + counted(visits, "visit");
}

void hold_to_level(int level, const Position& position, Evaluator& evaluator, Random& random,
                   SearchPlan& plan) {
  if (level == kFullLevel) return;
  const auto [visits, share] = kLevels[level - 1];
  plan.visits = std::min(plan.visits, visits);
  if (share < 1)
    plan.moves = noticed_moves(position, evaluator.evaluate(position, plan.salt), share, random);
}

bool may_resign_at(int level) { return level == kFullLevel || kLevels[level - 1].visits > 1; }

}  // namespace keima
