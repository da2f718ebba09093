#include "net/features/keima_planes.h"

#include <algorithm>
#include <array>

#include "core/ladders.h"
#include "core/pass_alive.h"
#include "net/features/keima_encoder.h"
#include "net/features/stone_planes.h"

namespace keima {
namespace {

using Plane = KeimaEncoder::Plane;

constexpr int kLargeChain = 4;
constexpr int kLargestEyeSpace = 12;
constexpr int kManyLiberties = 7;  // No plane tells more from so many.

// The planes of a stone, by its side and its chain's liberties. We are side 0.
constexpr auto kStonePlanes = [] {
  std::array<std::array<uint32_t, kManyLiberties + 1>, 2> planes = {};
  for (const int side : {0, 1}) {
    for (int liberties = 1; liberties <= kManyLiberties; ++liberties) {
      uint32_t& marks = planes[side][liberties];
      marks = bit(Plane::our_stone + side) | bit(Plane::four_liberties, liberties == 4) |
              bit(Plane::five_or_six_liberties, liberties == 5 || liberties == 6);
      if (liberties > 3) continue;
      marks |= bit(Plane::one_liberty + liberties - 1) |
               bit(Plane::their_one_liberty + liberties - 1, side == 1);
    }
  }
  return planes;
}();

// The planes of an empty point, by the liberties that our stone would have there.
constexpr std::array<uint32_t, 4> kMovePlanes = {
    bit(Plane::our_suicide), bit(Plane::our_self_atari), bit(Plane::our_move_to_two_liberties), 0};

// All the stones of a chain have the same planes, so only the one that stands for it is marked.
// Where a plane comes in a pair, theirs follows ours.
template <int kWords>
class BoardMarker {
 public:
  explicit BoardMarker(const Position& position)
      : position_(position),
        board_(position.board()),
        stride_(board_.stride()),
        chains_(board_),
        marked_(chains_.empty() | Set(board_.chains())),
        tight_(chains_.empty() - chains_.empty().thrice_around(stride_)),
        planes_(board_, bit(Plane::on_board)) {}

  void encode(bool with_tactics, Symmetry symmetry, std::span<uint32_t> planes) {
    mark_chains();
    mark(Set(position_.ko_bans()), bit(Plane::ko_ban));
    for (const Color player : {Color::black, Color::white}) {
      mark_moves(player);
      mark(Set(pass_alive_cells(board_, player, position_.rules().suicide)),
           bit(Plane::our_pass_alive + side(player)));
      if (with_tactics) mark_eyes(player);
    }
    if (with_tactics) mark_ladders();

    const uint32_t kept = with_tactics ? ~uint32_t{0} : bit(KeimaEncoder::kBasicPlanes) - 1;
    board_.for_each_point([&](Move move, Cell cell) {
      const Cell chain = board_.chain(cell);
      const Cell source = chain | (cell & -static_cast<int>(chain == kNoCell));
      planes[symmetry.index(move.x(), move.y())] = planes_[source] & kept;
    });
  }

 private:
  using Set = CellBits<kWords>;

  int side(Color player) const { return player == position_.to_move() ? 0 : 1; }

  void mark(const Set& cells, uint32_t marks) {
    (cells & marked_).for_each([&](Cell cell) { planes_[cell] |= marks; });
  }

  void mark_chains() {
    for (const Cell chain : chains_.chains()) {
      const Color owner = board_.at(chain);
      const int liberties = std::min(board_.liberties(chain), kManyLiberties);
      planes_[chain] |= kStonePlanes[side(owner)][liberties] |
                        bit(Plane::large_chain, board_.chain_size(chain) >= kLargeChain);
    }
  }

  void mark_moves(Color player) {
    const Set& captures = chains_.reach_in_atari(opponent(player));
    const int shift = side(player);
    // A stone that joins and takes nothing has only its empty neighbours.
    const Set alone = tight_ - chains_.stones(player).around(stride_) - captures;
    alone.for_each([&](Cell move) {
      int liberties = 0;
      for (const Cell next : board_.neighbours(move))
        liberties += static_cast<int>(board_.at(next) == Color::empty);
      planes_[move] |= kMovePlanes[liberties] << shift;
    });
    (tight_ - alone - chains_.reach_at_ease(player)).for_each([&](Cell move) {
      Set reach = Set::cross(move, stride_);
      for (const Cell next : board_.neighbours(move))
        reach = reach | chains_.reach(next & -static_cast<int>(board_.at(next) == player));
      Set vacant = chains_.empty() - Set::only(move);
      if (captures.has(move)) vacant = vacant | captured_by(move, player);
      planes_[move] |= kMovePlanes[(reach & vacant).count_up_to_three()] << shift;
    });
  }

  Set captured_by(Cell move, Color player) const {
    Set captured;
    for (const Cell next : board_.neighbours(move)) {
      const bool is_taken = (board_.at(next) == opponent(player)) & (board_.liberties(next) == 1);
      captured = captured | chains_.reach(next & -static_cast<int>(is_taken));
    }
    return captured & chains_.stones(opponent(player));
  }

  void mark_eyes(Color player) {
    const Set& stones = chains_.stones(player);
    const Set rest = Set(board_.points()) - stones;
    const Set inner = rest - stones.around(stride_);
    const Set roomy = (inner & inner.twice_around(stride_)).flooded(rest, stride_);
    const Set single = rest - rest.around(stride_);
    Set spaces;
    (single & chains_.empty()).for_each([&](Cell cell) {
      if (board_.is_true_eye(cell, player)) spaces.add(cell);
    });
    Set one_of_each = spaces;
    for (Set left = rest - roomy - single; left.any();) {
      const Set start = Set::only(left.first());
      const Set region = start.flooded(rest, stride_);
      left = left - region;
      if (region.count() > kLargestEyeSpace) continue;
      spaces = spaces | region;
      one_of_each = one_of_each | start;
    }
    mark(spaces, bit(Plane::our_eye_space + side(player)));
    while (one_of_each.any()) {
      const Set group = Set::only(one_of_each.first()).flooded(stones | spaces, stride_);
      mark(group & stones,
           bit((group & one_of_each).has_several() ? Plane::several_eyes : Plane::one_eye));
      one_of_each = one_of_each - group;
    }
  }

  void mark_ladders() {
    for (const Ladder& ladder : find_ladders(chains_, position_.past_ko(0))) {
      const int shift = side(board_.at(ladder.chain));
      planes_[ladder.chain] |= bit(Plane::our_laddered + shift);
      for (const Cell atari : ladder.ataris) planes_[atari] |= bit(Plane::ladders_ours + shift);
    }
  }

  const Position& position_;
  const Board& board_;
  int stride_;
  ChainSets<kWords> chains_;
  Set marked_;  // The empty points, and a stone of each chain.
  Set tight_;   // The empty points with under three empty neighbours.
  Planes planes_;
};

}  // namespace

void encode_board(const Position& position, bool with_tactics, Symmetry symmetry,
                  std::span<uint32_t> planes) {
  with_words_for(position.board().cell_count(), [&]<int kWords>() {
    BoardMarker<kWords>(position).encode(with_tactics, symmetry, planes);
  });
}

}  // namespace keima
