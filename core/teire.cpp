#include "core/teire.h"

#include <algorithm>
#include <tuple>

#include "core/ladders.h"
#include "core/scoring.h"
#include "core/seki.h"
#include "core/standard_view.h"

namespace keima {
namespace {

constexpr int kPointsPerDame = 6;  // A board with more dame than this allows is unfinished.
constexpr int kMostAtaris = 4;     // In a chase that ends in a double atari.

CellSet chain_at(const Board& board, Cell stone) {
  return CellSet::only(stone).flooded(board.stones(board.at(stone)), board.stride());
}

CellSet liberties_around(const Board& board, const CellSet& stones) {
  return stones.around(board.stride()) & board.empty_points();
}

CellSet in_atari(const Board& board, const CellSet& stones) {
  CellSet found;
  stones.for_each([&](Cell stone) {
    if (board.liberties(stone) == 1) found.add(stone);
  });
  return found;
}

// Those in atari, unless their capture would be a snapback.
CellSet capturable(const Board& board, const CellSet& stones) {
  CellSet found;
  for (CellSet left = in_atari(board, stones); left.any();) {
    const CellSet chain = chain_at(board, left.first());
    const Cell liberty = liberties_around(board, chain).first();
    Board after = board;
    const bool is_ko = after.play(liberty, opponent(board.at(chain.first()))) != kNoCell;
    if (is_ko || after.liberties(liberty) != 1) found = found | chain;
    left = left - chain;
  }
  return found;
}

// Whether ataris on the chain at `hunted` win it, or another of the `prizes` by a double atari.
bool chase_works(const Board& board, Cell hunted, const CellSet& prizes, int ataris) {
  if (ataris == 0 || board.liberties(hunted) != 2) return false;
  const Color owner = board.at(hunted);
  const int stride = board.stride();
  bool works = false;
  liberties_around(board, chain_at(board, hunted)).for_each([&](Cell atari) {
    if (works || board.is_suicide(atari, opponent(owner))) return;
    Board next = board;
    next.play(atari, opponent(owner));
    const CellSet touched = (CellSet::only(atari).around(stride) & next.stones(owner))
                                .flooded(next.stones(owner), stride);
    const CellSet threatened = in_atari(next, touched);
    const CellSet& theirs = next.stones(opponent(owner));
    const CellSet weak = in_atari(next, (touched.around(stride) & theirs).flooded(theirs, stride));
    works = true;
    liberties_around(next, threatened | weak).for_each([&](Cell answer) {
      if (!works || next.is_suicide(answer, owner)) return;
      Board answered = next;
      answered.play(answer, owner);
      works = capturable(answered, threatened & prizes).any() ||
              chase_works(answered, hunted, prizes, ataris - 1);
    });
  });
  return works;
}

class DameFilling {
 public:
  DameFilling(const Board& board, std::span<const Move> dead) : board_(board) {
    const Owners owners = area_owners(board, dead);
    const Groups groups = survey_groups(board, owners);
    board.for_each_point([&](Move, Cell cell) {
      if (owners[cell] == Color::empty && !board.has_stone(cell)) dame_.add(cell);
      if (owners[cell] != Color::empty && !groups.in_seki[cell])
        area_[static_cast<int>(owners[cell])].add(cell);
      if (groups.in_seki[cell]) seki_.add(cell);
    });
  }

  // Black begins.
  CellSet teire() {
    if (dame_.count() * kPointsPerDame > board_.shape().area()) return {};
    for (const Color player : {Color::black, Color::white}) {
      overlooked_ = overlooked_ | endangered(board_, player);
      protect(player);
    }
    Color player = Color::black;
    for (int passes = 0; passes < 2;) {
      const Cell cell = best_dame(player);
      passes = cell == kNoCell ? passes + 1 : 0;
      if (cell != kNoCell) fill(cell, player);
      // A player who has been answered moves again.
      if (cell == kNoCell || !protect(opponent(player))) player = opponent(player);
    }
    return teire_;
  }

 private:
  const CellSet& area(Color player) const { return area_[static_cast<int>(player)]; }
  CellSet living(const Board& board, Color player) const {
    return board.stones(player) & (area(player) | dame_);
  }

  // The owner's stones on a border that the opponent could capture by continual ataris.
  CellSet endangered(const Board& board, Color owner) const {
    const int stride = board.stride();
    const CellSet border = (living(board, owner) & living(board, opponent(owner)).around(stride))
                               .flooded(board.stones(owner), stride);
    CellSet stones = capturable(board, border);
    const CellSet prizes = border - overlooked_;
    for (CellSet left = prizes; left.any();) {
      const CellSet chain = chain_at(board, left.first());
      if (chase_works(board, left.first(), prizes, kMostAtaris)) stones = stones | chain;
      left = left - chain;
    }
    for (const Ladder& ladder : find_ladders(board, kNoCell)) {
      if (board.liberties(ladder.chain) == 2 && prizes.has(ladder.chain))
        stones = stones | chain_at(board, ladder.chain);
    }
    return stones;
  }

  // Nothing for a suicide, or a capture of stones that the count takes as alive.
  std::optional<Board> after(const Board& board, Cell cell, Color player) const {
    if (board.is_suicide(cell, player)) return std::nullopt;
    Board next = board;
    next.play(cell, player);
    const Color other = opponent(player);
    if (((living(board, other) | (board.stones(other) & seki_)) - next.stones(other)).any())
      return std::nullopt;
    return next;
  }

  // The move that saves most stones. A dame costs nothing, so it is preferred.
  Cell protection(const Board& board, Color owner) const {
    const CellSet stones = endangered(board, owner);
    if (!stones.any()) return kNoCell;
    const int stride = board.stride();
    const CellSet& theirs = board.stones(opponent(owner));
    const CellSet near = stones.around(stride) & board.empty_points();
    const CellSet reach = stones | near | (stones.around(stride) & theirs).flooded(theirs, stride);
    Cell best = kNoCell;
    std::pair<int, bool> least(stones.count(), false);
    (reach.around(stride) & board.empty_points() & (area(owner) | dame_)).for_each([&](Cell cell) {
      const std::optional<Board> next = after(board, cell, owner);
      if (!next) return;
      const std::pair cost(endangered(*next, owner).count(), !dame_.has(cell));
      if (cost < least) std::tie(best, least) = std::pair(cell, cost);
    });
    return best;
  }

  bool protect(Color owner) {
    bool has_moved = false;
    for (Cell cell = 0; (cell = protection(board_, owner)) != kNoCell; has_moved = true)
      fill(cell, owner);
    return has_moved;
  }

  void fill(Cell cell, Color player) {
    board_.play(cell, player);
    if (!dame_.has(cell)) teire_.add(cell);
  }

  // Nothing if the player cannot safely fill that dame.
  std::optional<bool> forces_teire(Cell cell, Color player) const {
    const std::optional<Board> next = after(board_, cell, player);
    if (!next || next->liberties(cell) < 2 ||
        (endangered(*next, player) - endangered(board_, player)).any())
      return std::nullopt;
    const Cell answer = protection(*next, opponent(player));
    return answer != kNoCell && !dame_.has(answer);
  }

  // First one that forces, then one that the opponent would force with, then the most pressing.
  Cell best_dame(Color player) const {
    Cell best = kNoCell;
    std::tuple<bool, bool, int> most;
    ((dame_ & board_.empty_points()) - seki_.around(board_.stride())).for_each([&](Cell cell) {
      const std::optional<bool> forces = forces_teire(cell, player);
      if (!forces) return;
      int liberties = kMaxCells;
      for (const Cell next : board_.neighbours(cell)) {
        if (board_.at(next) == opponent(player))
          liberties = std::min(liberties, board_.liberties(next));
      }
      const std::tuple merit(*forces, forces_teire(cell, opponent(player)) == true, -liberties);
      if (best == kNoCell || merit > most) std::tie(best, most) = std::pair(cell, merit);
    });
    return best;
  }

  Board board_;
  std::array<CellSet, 2> area_;  // But for seki.
  CellSet seki_;
  CellSet dame_;
  CellSet teire_;
  CellSet overlooked_;  // The players left these in danger, so only an atari counts for them.
};

}  // namespace

std::vector<Move> find_teire(const Position& position, std::span<const Move> dead) {
  const StandardView view(position.board(), position.to_move());
  std::vector<Move> seen_dead;
  for (const Move stone : dead) seen_dead.push_back(view.to_view(stone));
  std::vector<Move> points;
  DameFilling(view.board(), seen_dead).teire().for_each([&](Cell cell) {
    points.push_back(view.from_view(view.board().move(cell)));
  });
  return points;
}

}  // namespace keima
