#include "net/features/tactical_planes.h"

#include "core/ladders.h"
#include "net/features/keima_encoder.h"

namespace keima {
namespace {

using Plane = KeimaEncoder::Plane;

constexpr int kLargeChain = 4;
constexpr int kLargestEyeSpace = 12;

// Marks one player's share. Where a plane comes in a pair, theirs follows ours.
template <int kWords>
class Marker {
 public:
  Marker(const Position& position, Color player, Planes& planes)
      : board_(position.board()),
        player_(player),
        side_(player == position.to_move() ? 0 : 1),
        stones_(board_.stones(player)),
        empty_(board_.empty_points()),
        planes_(planes) {}

  void mark_all() {
    mark_chains();
    mark_moves_to_two_liberties();
    mark_eyes();
  }

 private:
  using Set = CellBits<kWords>;

  void mark_chains() {
    stones_.for_each([&](Cell cell) {
      const int liberties = board_.liberties(cell);
      if (side_ == 1 && liberties <= 3)
        planes_[cell] |= bit(Plane::their_one_liberty + liberties - 1);
      planes_[cell] |= bit(Plane::four_liberties, liberties == 4) |
                       bit(Plane::five_or_six_liberties, liberties == 5 || liberties == 6) |
                       bit(Plane::large_chain, board_.chain_size(cell) >= kLargeChain);
    });
  }

  void mark_moves_to_two_liberties() {
    const uint32_t fewer = bit(Plane::our_suicide + side_) | bit(Plane::our_self_atari + side_);
    empty_.for_each([&](Cell cell) {
      if ((planes_[cell] & fewer) == 0 && leaves_two_liberties(cell))
        planes_[cell] |= bit(Plane::our_move_to_two_liberties + side_);
    });
  }

  bool leaves_two_liberties(Cell move) const {
    int open = 0;
    int most_joined = 0;
    for (const Cell next : board_.neighbours(move)) {
      open += board_.at(next) == Color::empty ? 1 : 0;
      if (board_.at(next) == player_) most_joined = std::max(most_joined, board_.liberties(next));
    }
    if (open > 2 || most_joined > 3) return false;
    Set vacant = empty_;
    vacant.remove(move);
    for (const Cell next : board_.neighbours(move)) {
      if (board_.at(next) == opponent(player_) && board_.liberties(next) == 1)
        board_.for_each_stone(next, [&](Cell stone) { vacant.add(stone); });
    }
    const Set chain = most_joined > 0 ? flood(move, stones_) : Set::only(move);
    return (chain.around(board_.stride()) & vacant).count() == 2;
  }

  void mark_eyes() {
    const Set rest = Set(board_.points()) - stones_;
    const Set inner = rest - stones_.around(board_.stride());
    const Set roomy = (inner & inner.twice_around(board_.stride())).flooded(rest, board_.stride());
    Set spaces;
    Set one_of_each;
    for (Set left = rest - roomy; left.any();) {
      const Cell start = left.first();
      const Set region = flood(start, rest);
      left = left - region;
      const int size = region.count();
      if (size > kLargestEyeSpace) continue;
      if (size == 1 && !(empty_.has(start) && board_.is_true_eye(start, player_))) continue;
      spaces = spaces | region;
      one_of_each.add(start);
    }
    mark(CellSet(spaces), Plane::our_eye_space + side_, planes_);
    while (one_of_each.any()) {
      const Set group = flood(one_of_each.first(), stones_ | spaces);
      const bool has_several = (group & one_of_each).count() > 1;
      mark(CellSet(group & stones_), has_several ? Plane::several_eyes : Plane::one_eye, planes_);
      one_of_each = one_of_each - group;
    }
  }

  Set flood(Cell start, const Set& open) const {
    return Set::only(start).flooded(open, board_.stride());
  }

  const Board& board_;
  Color player_;
  int side_;
  Set stones_;
  Set empty_;
  Planes& planes_;
};

void mark_ladders(const Position& position, Planes& planes) {
  const Board& board = position.board();
  for (const Ladder& ladder : find_ladders(board, position.past_ko(0))) {
    const int side = board.at(ladder.chain) == position.to_move() ? 0 : 1;
    board.for_each_stone(ladder.chain,
                         [&](Cell cell) { planes[cell] |= bit(Plane::our_laddered + side); });
    for (const Cell atari : ladder.ataris) {
      if (atari != kNoCell) planes[atari] |= bit(Plane::ladders_ours + side);
    }
  }
}

}  // namespace

void mark_tactics(const Position& position, Planes& planes) {
  for (const Color player : {Color::black, Color::white}) {
    if (position.board().cell_count() <= 2 * 64) {
      Marker<2>(position, player, planes).mark_all();
    } else {
      Marker<kMostCellWords>(position, player, planes).mark_all();
    }
  }
  mark_ladders(position, planes);
}

}  // namespace keima
