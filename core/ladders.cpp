#include "core/ladders.h"

#include <bit>
#include <utility>

namespace keima {
namespace {

// KataGo's networks were trained with these limits. A ladder that takes more moves to read fails,
// and a single line that is longer succeeds.
constexpr int kMostMoves = 25'000;
int longest_line(Shape shape) { return shape.area() * 3 / 2; }

// Reads the ladders against one player's chains. This is the largest part of encoding a position,
// so no Board is copied or changed: a move makes a Step, which holds only a few sets.
template <int kWords>
class LadderReader {
 public:
  using Set = CellBits<kWords>;

  LadderReader(const ChainSets<kWords>& chains, Color defender)
      : chains_(chains),
        board_(chains.board()),
        longest_line_(longest_line(board_.shape())),
        start_{nullptr,
               nullptr,
               chains.empty(),
               chains.stones(opponent(defender)),
               chains.stones(defender),
               chains.reach_in_atari(opponent(defender)) & chains.stones(opponent(defender))} {}

  bool cannot_escape(Cell chain) {
    moves_left_ = kMostMoves;
    return conclude(defence_fails(start_, chains_.reach(chain), 0));
  }

  // The chain has the two liberties `move` and `other`.
  bool atari_works(Cell chain, Cell move, Cell other) {
    moves_left_ = kMostMoves;
    if (is_open(start_, other, move)) return false;
    const Set& target = chains_.reach(chain);
    const Chain made = join(start_.attacks, start_.attackers, move);
    const Step next = attack(start_, move, made, target);
    return (made.reach & next.empty).any() && conclude(defence_fails(next, target, 0));
  }

 private:
  // The chain that a move made, and a link to that of the same player's move before.
  struct Chain {
    Set reach;
    const Chain* before;
  };

  // The board after some moves. After a suicide, it still has the stones.
  struct Step {
    const Chain* attacks;
    const Chain* defences;
    Set empty;
    Set attackers;
    Set defenders;
    Set weak;  // It has every attacker that is in atari, and some that are no longer.
  };

  bool conclude(bool captured) const { return captured && moves_left_ > 0; }

  // A stone belongs to the newest chain of its colour that reaches it.
  const Set& reach_of(const Chain* newest, Cell stone) const {
    for (const Chain* chain = newest; chain != nullptr; chain = chain->before) {
      if (chain->reach.has(stone)) return chain->reach;
    }
    return chains_.reach(stone);
  }

  // A bit for each neighbour of the cell that is in the set.
  unsigned sides_in(const Set& set, Cell cell) const {
    const auto [a, b, c, d] = board_.neighbours(cell);
    const auto side = [&](Cell next) { return static_cast<unsigned>(set.has(next)); };
    return side(a) | side(b) << 1 | side(c) << 2 | side(d) << 3;
  }

  int neighbours_in(const Set& set, Cell cell) const {
    int count = 0;
    for (const Cell next : board_.neighbours(cell)) count += static_cast<int>(set.has(next));
    return count;
  }

  // Calls visit(reach) for each of one player's `stones` that is beside the cell.
  template <typename Visit>
  void for_each_beside(const Chain* newest, const Set& stones, Cell cell, Visit visit) const {
    const std::array<Cell, 4> around = board_.neighbours(cell);
    for (unsigned sides = sides_in(stones, cell); sides != 0; sides &= sides - 1)
      visit(reach_of(newest, around[std::countr_zero(sides)]));
  }

  Chain join(const Chain* newest, const Set& stones, Cell move) const {
    Set reach = Set::cross(move, board_.stride());
    for_each_beside(newest, stones, move, [&](const Set& joined) { reach = reach | joined; });
    return {reach, newest};
  }

  // The move must not take the target, whose reach is given to spare looking at it.
  Step attack(const Step& now, Cell move, const Chain& made, const Set& target) const {
    const Set stone = Set::only(move);
    Step next{&made,         now.defences, now.empty - stone, now.attackers | stone,
              now.defenders, now.weak};
    for_each_beside(now.defences, now.defenders - target, move, [&](const Set& pressed) {
      if ((pressed & next.empty).any()) return;
      next.empty = next.empty | (pressed & now.defenders);
      next.defenders = next.defenders - pressed;
    });
    next.weak = next.weak | (made.reach & next.attackers);
    return next;
  }

  Step defend(const Step& now, Cell move, const Chain& made) const {
    const Set stone = Set::only(move);
    Step next{now.attacks,           &made,   now.empty - stone, now.attackers,
              now.defenders | stone, now.weak};
    for_each_beside(now.attacks, now.attackers, move, [&](const Set& pressed) {
      const Set liberties = pressed & next.empty;
      if (liberties.has_several()) return;
      next.weak = next.weak | (pressed & now.attackers);
      if (liberties.any()) return;
      next.empty = next.empty | (pressed & now.attackers);
      next.attackers = next.attackers - pressed;
    });
    return next;
  }

  // The point where taking back would be a ko, or kNoCell. `stones` are those of the mover.
  static Cell ko_after(const Step& now, const Step& next, const Chain& made, const Set& stones) {
    const Set captured = next.empty - now.empty;
    if (!captured.any()) return kNoCell;
    const bool is_ko = !(captured | (made.reach & next.empty)).has_several() &&
                       !(made.reach & stones).has_several();
    return is_ko ? captured.first() : kNoCell;
  }

  // The moves that take a neighbour of the target.
  Set rescuing_captures(const Step& now, const Set& target) const {
    Set moves;
    for (Set left = target & now.weak & now.attackers; left.any();) {
      const Set& neighbour = reach_of(now.attacks, left.first());
      if (const Set liberties = neighbour & now.empty; !liberties.has_several())
        moves = moves | liberties;
      left = left - neighbour;
    }
    return moves;
  }

  // Whether extending to `liberty` would give three liberties, after an atari at `move`.
  bool is_open(const Step& now, Cell liberty, Cell move) const {
    return neighbours_in(now.empty - Set::only(move), liberty) >= 3;
  }

  // Whether the attacker would start a ko here, and the defender gain nothing by filling it.
  bool is_hopeless_ko(const Step& now, Cell cell, const Set& target) const {
    if (sides_in(now.empty | now.attackers, cell) != 0) return false;
    const Chain taking = join(now.attacks, now.attackers, cell);
    const Step taken = attack(now, cell, taking, target);
    return ko_after(now, taken, taking, taken.attackers) != kNoCell &&
           (join(now.defences, now.defenders, cell).reach & (now.empty - Set::only(cell)))
                   .count_up_to_three() <= 2;
  }

  // The target is given as its reach. Here it is in atari, and the defender moves.
  bool defence_fails(const Step& now, const Set& target, int depth) {
    if (depth >= longest_line_) return true;
    const Set liberty = target & now.empty;
    const Cell extension = liberty.first();
    if (neighbours_in(now.empty, extension) >= 3) return false;
    const Chain extended = join(now.defences, now.defenders, extension);
    const int room = ((extended.reach & now.empty) - liberty).count_up_to_three();
    if (room == 3 && depth + 1 < longest_line_) return false;
    for (Set left = rescuing_captures(now, target) - liberty; left.any();) {
      const Cell move = left.first();
      if (!move_fails(now, move, join(now.defences, now.defenders, move), target, depth))
        return false;
      left = left - Set::only(move);
    }
    return move_fails(now, extension, extended, extended.reach, depth);
  }

  // `target` is the target's reach after the move.
  bool move_fails(const Step& now, Cell move, const Chain& made, const Set& target, int depth) {
    const Step next = defend(now, move, made);
    const Set liberties = target & next.empty;
    const int count = liberties.count_up_to_three();
    if (count == 0) return true;  // It is a suicide.
    if (--moves_left_ <= 0) return false;
    if (depth + 1 >= longest_line_) return true;
    if (count != 2) return count < 2;
    return attack_works(next, ko_after(now, next, made, next.defenders), target, depth + 1);
  }

  // Here the target has two liberties.
  bool attack_works(const Step& now, Cell ko, const Set& target, int depth) {
    auto [first, second] = (target & now.empty).first_two();
    if (is_hopeless_ko(now, first, target) && is_hopeless_ko(now, second, target) &&
        !rescuing_captures(now, target).any()) {
      return true;
    }
    if (neighbours_in(now.empty, second) > neighbours_in(now.empty, first))
      std::swap(first, second);
    const auto works = [&](Cell move, Cell other) {
      if (move == ko || is_open(now, other, move)) return false;
      const Chain made = join(now.attacks, now.attackers, move);
      const Step next = attack(now, move, made, target);
      return (made.reach & next.empty).any() && --moves_left_ > 0 &&
             ko_after(now, next, made, next.attackers) == kNoCell &&
             defence_fails(next, target, depth + 1);
    };
    return works(first, second) || works(second, first);
  }

  const ChainSets<kWords>& chains_;
  const Board& board_;
  int longest_line_;
  Step start_;
  int moves_left_ = 0;
};

}  // namespace

template <int kWords>
std::vector<Ladder> find_ladders(const ChainSets<kWords>& chains, Cell ko) {
  const Board& board = chains.board();
  std::array readers = {LadderReader(chains, Color::black), LadderReader(chains, Color::white)};
  std::vector<Ladder> ladders;
  ladders.reserve(chains.chains().size());
  for (const Cell chain : chains.chains()) {
    if (board.liberties(chain) > 2) continue;
    LadderReader<kWords>& reader = readers[static_cast<int>(board.at(chain))];
    if (board.liberties(chain) == 1) {
      if (reader.cannot_escape(chain)) ladders.push_back({chain});
      continue;
    }
    const auto [first, second] = (chains.reach(chain) & chains.empty()).first_two();
    const std::array<Cell, 2> ataris = {
        first != ko && reader.atari_works(chain, first, second) ? first : kNoCell,
        second != ko && reader.atari_works(chain, second, first) ? second : kNoCell};
    if (ataris[0] != kNoCell || ataris[1] != kNoCell) ladders.push_back({chain, ataris});
  }
  return ladders;
}

template std::vector<Ladder> find_ladders(const ChainSets<2>&, Cell);
template std::vector<Ladder> find_ladders(const ChainSets<4>&, Cell);
template std::vector<Ladder> find_ladders(const ChainSets<7>&, Cell);
template std::vector<Ladder> find_ladders(const ChainSets<kMostCellWords>&, Cell);

std::vector<Ladder> find_ladders(const Board& board, Cell ko) {
  return with_words_for(board.cell_count(),
                        [&]<int kWords>() { return find_ladders(ChainSets<kWords>(board), ko); });
}

}  // namespace keima
