#include <gtest/gtest.h>

#include "core/notation.h"
#include "core/variants/coupons.h"
#include "endgame/best_move.h"
#include "tests/support/endgames.h"

namespace keima {
namespace {

// Minimax of the whole board, which knows nothing of regions. After two passes, a space that only
// one player's pass-alive stones touch is that player's, with the opponent's stones in it dead.
class BruteForce {
 public:
  // With `walls_stand`, a stone of the start that lies between both players' pass-alive stones, and
  // is not in atari, is alive too.
  explicit BruteForce(const Position& start, bool walls_stand = false)
      : walls_(walls_stand ? start.board() : Board(start.shape())),
        open_(start.board().points() - pass_alive_cells(start.board(), Color::black, false) -
              pass_alive_cells(start.board(), Color::white, false)) {}

  int open_points() const { return open_.count(); }

  // Black's final lead.
  double result(const Position& position, int moves_left = 26) {
    const double so_far = position.prisoners_of(Color::black) -
                          position.prisoners_of(Color::white) + coupons_of(position).lead();
    if (position.is_over() || moves_left == 0) return so_far + territory(position.board());
    const std::tuple key(position.board().hash(), position.to_move(), position.pass_ends_game(),
                         position.past_ko(0), coupons_of(position).top(), moves_left);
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
  int territory(const Board& board) const {
    const int stride = board.stride();
    std::array<CellSet, 2> safe;
    for (const Color owner : {Color::black, Color::white}) {
      const int side = static_cast<int>(owner);
      safe[side] = pass_alive_cells(board, owner, false) & board.stones(owner);
    }
    const CellSet rest = board.points() - safe[0] - safe[1];
    const CellSet between = (safe[0].around(stride) & rest).flooded(rest, stride) &
                            (safe[1].around(stride) & rest).flooded(rest, stride);
    for (const Color owner : {Color::black, Color::white}) {
      CellSet stones;
      board.stones(owner).for_each([&](Cell stone) {
        if (board.liberties(stone) > 1) stones.add(stone);
      });
      CellSet& alive = safe[static_cast<int>(owner)];
      alive = alive | (between & stones & walls_.stones(owner)).flooded(stones, stride);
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

  Board walls_;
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
    if (trial % 3 == 0) set_coupons(position, {CouponRules::Kind::stack, 2, 0.5});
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

// Two walls with holes and cuts along their border, so that some of their stones need a defence.
std::optional<Position> ragged_walls(Random& random) {
  const SgfGame game = composed_endgame({.size = 7, .regions = 0}, random);
  const Position whole = replay(game, rules_of(game));
  const Board& walls = whole.board();
  const int stride = walls.stride();
  const CellSet border =
      walls.stones(Color::black).around(stride) & walls.stones(Color::white).around(stride);
  Board board(walls.shape());
  int stones = 0;
  for (const Turn stone : game.setup) {
    const Cell cell = walls.cell(stone.move);
    if (random.chance(border.has(cell) || border.around(stride).has(cell) ? 0.25 : 0)) continue;
    board.play(cell,
               border.has(cell) && random.chance(0.2) ? opponent(stone.player) : stone.player);
    ++stones;
  }
  if (board.stone_count(Color::black) + board.stone_count(Color::white) < stones)
    return std::nullopt;
  return Position(board, whole.rules(), 0, whole.to_move());
}

// The network here calls every stone safe, and few nodes make the analyser ask it.
TEST(SlowSums, NoResultRestsOnAStoneThatCanBeForced) {
  Random random(3);
  int compared = 0;
  int would_be_wrong = 0;
  for (int trial = 0; trial < 100'000 && (compared < 30 || would_be_wrong < 8); ++trial) {
    const std::optional<Position> position = ragged_walls(random);
    if (!position || BruteForce(*position).open_points() > 10) continue;
    const Board& board = position->board();
    std::vector<float> owners;
    SafetyAdvice every_stone;
    board.for_each_point([&](Move move, Cell cell) {
      owners.push_back(board.has_stone(cell) ? static_cast<float>(sign(board.at(cell))) : 0);
      if (board.has_stone(cell) && board.liberties(cell) > 1) every_stone.marked.push_back(move);
    });
    EndgameAnalyser analyser(12);
    const auto result_of = [&](const Endgame& endgame) {
      return endgame.is_solved() ? best_endgame_move(*position, endgame, analyser.table()).result
                                 : std::nullopt;
    };
    const Endgame marked = analyser.analyse(*position, every_stone);
    const std::optional<Points> assumed = result_of(marked);
    const Endgame judged =
        analyser.analyse(*position, {.ownership = [&] { return std::array{owners, owners}; }});
    const std::optional<Points> result = result_of(judged);
    if (judged.safety != Safety::judged || !assumed) continue;
    if (marked.forcible.empty() && compared >= 30) continue;

    SCOPED_TRACE(board_text(board));
    const double best = BruteForce(*position, true).result(*position, 12);
    if (result) {
      EXPECT_EQ(to_double(*result), best);
      ++compared;
    }
    if (to_double(*assumed) != best) {
      EXPECT_FALSE(marked.forcible.empty());
      ++would_be_wrong;
    }
  }
  EXPECT_GE(compared, 30);
  EXPECT_GE(would_be_wrong, 8);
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
      set_coupons(position, {CouponRules::Kind::stack, top, spacing});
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
