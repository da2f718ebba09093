#include <gtest/gtest.h>

#include "core/notation.h"
#include "endgame/best_move.h"
#include "tests/support/endgames.h"

namespace keima {
namespace {

// Minimax of the whole board, which knows nothing of regions. After two passes, a space that only
// one player's pass-alive stones touch is that player's, with the opponent's stones in it dead.
class BruteForce {
 public:
  explicit BruteForce(const Position& start)
      : open_(start.board().points() - pass_alive_cells(start.board(), Color::black, false) -
              pass_alive_cells(start.board(), Color::white, false)) {}

  int open_points() const { return open_.count(); }

  // Black's final lead.
  double result(const Position& position, int moves_left = 26) {
    const double so_far = position.prisoners_of(Color::black) -
                          position.prisoners_of(Color::white) + position.coupons().lead();
    if (position.is_over() || moves_left == 0) return so_far + territory(position.board());
    const std::tuple key(position.board().hash(), position.to_move(), position.pass_ends_game(),
                         position.past_ko(0), position.coupons().top(), moves_left);
    if (const auto found = known_.find(key); found != known_.end()) return so_far + found->second;
    std::vector<Move> moves;
    position.legal_moves(moves);
    const int side = sign(position.to_move());
    double best = -1000;
    for (const Move move : moves) {
      if (move.is_point() && !open_.has(position.board().cell(move))) continue;
      Position next = position;
      next.play(move);
      best = std::max(best, side * result(next, moves_left - 1));
    }
    known_[key] = side * best - so_far;
    return side * best;
  }

 private:
  static int territory(const Board& board) {
    const int stride = board.stride();
    std::array<CellSet, 2> safe;
    for (const Color owner : {Color::black, Color::white}) {
      const int side = static_cast<int>(owner);
      safe[side] = pass_alive_cells(board, owner, false) & board.stones(owner);
    }
    int lead = 0;
    for (CellSet left = board.points() - safe[0] - safe[1]; left.any();) {
      const CellSet space = CellSet::only(left.first()).flooded(left, stride);
      left = left - space;
      for (const Color owner : {Color::black, Color::white}) {
        if ((space.around(stride) & safe[static_cast<int>(opponent(owner))]).any()) continue;
        lead += sign(owner) * ((space - board.stones(owner)).count() +
                               (space & board.stones(opponent(owner))).count());
      }
    }
    return lead;
  }

  CellSet open_;
  std::map<std::tuple<uint64_t, Color, bool, Cell, double, int>, double> known_;
};

// Two regions or more, with no loop that matters.
Position loop_free_sum(const Composition& wanted, int most_open, Random& random,
                       EndgameAnalyser& analyser) {
  while (true) {
    const SgfGame game = composed_endgame(wanted, random);
    Position position = replay(game, rules_of(game));
    if (BruteForce(position).open_points() > most_open) continue;
    const Endgame endgame = analyser.analyse(position, {});
    const auto has_form = [](const Region& region) {
      return region.is_solved() && region.value->game;
    };
    if (endgame.regions.size() >= 2 && endgame.temperature() > 0 &&
        std::ranges::all_of(endgame.regions, has_form))
      return position;
  }
}

TEST(SlowSums, CanonicalPlayEqualsMinimaxOfTheWholeBoard) {
  Random random(1);
  EndgameAnalyser analyser(5000);
  for (int trial = 0; trial < 60; ++trial) {
    Position position = loop_free_sum({.regions = 3, .largest_region = 5}, 9, random, analyser);
    if (trial % 3 == 0) position.set_coupons({CouponRules::Kind::stack, 2, 0.5});
    SCOPED_TRACE(board_text(position.board()));
    BruteForce minimax(position);
    const double best = minimax.result(position);
    const EndgameChoice choice =
        best_endgame_move(position, analyser.analyse(position, {}), analyser.table());
    EXPECT_EQ(to_double(choice.result.value()), best);
    position.play(choice.move);
    EXPECT_EQ(minimax.result(position, 25), best);
  }
}

TEST(SlowSums, MinimaxWithCouponsApproachesTheOrthodoxForecast) {
  Random random(2);
  EndgameAnalyser analyser(5000);
  std::map<double, double> errors;
  for (int trial = 0; trial < 20; ++trial) {
    Position position = loop_free_sum({.regions = 3, .largest_region = 7}, 21, random, analyser);
    const Endgame endgame = analyser.analyse(position, {});
    const double top = std::ceil(to_double(endgame.temperature())) + 1;
    const double forecast = to_double(endgame.mean()) + sign(position.to_move()) * top / 2;
    for (const double spacing : {1.0, 0.25, 0.0625}) {
      position.set_coupons({CouponRules::Kind::stack, top, spacing});
      const Points result = best_endgame_move(position, endgame, analyser.table()).result.value();
      EXPECT_LE(std::abs(to_double(result) - forecast), 2 * spacing);
      errors[spacing] += std::abs(to_double(result) - forecast);
    }
  }
  EXPECT_LT(errors[0.25], errors[1] / 2);
  EXPECT_LT(errors[0.0625], errors[0.25] / 2);
}

}  // namespace
}  // namespace keima
