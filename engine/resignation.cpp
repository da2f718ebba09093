#include "engine/resignation.h"

#include <algorithm>
#include <cmath>

namespace keima {
namespace {

constexpr int kHopelessMoves = 3;
constexpr double kEarliestShare = 1.0 / 3;  // Of the board's points, in moves.
constexpr double kEarliestShareInHandicap = 0.6;
constexpr double kPointsPerHandicapStone = 14;

}  // namespace

bool Resignation::should_resign(const Position& position, const Value& value, double threshold) {
  const double area = position.shape().area();
  const double played = position.move_count() / area;
  // A close game is played out, since the count may surprise the network.
  double hopeless_deficit = std::sqrt(area) / 2;
  double earliest = kEarliestShare;
  if (position.to_move() == Color::white && position.handicap() > 0) {
    // A weaker player is expected to give the handicap back over the game.
    hopeless_deficit +=
        kPointsPerHandicapStone * position.handicap() * std::max(0.0, 1 - played) / 2;
    earliest = kEarliestShareInHandicap;
  }
  const bool is_hopeless = value.winrate() < threshold && value.score < -hopeless_deficit;
  hopeless_moves_ = is_hopeless ? hopeless_moves_ + 1 : 0;
  return hopeless_moves_ >= kHopelessMoves && played >= earliest;
}

}  // namespace keima
