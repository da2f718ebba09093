#include "core/seki.h"

#include <vector>

namespace keima {
namespace {

// A group with more room than this is merely unfinished.
constexpr int kMostSharedPoints = 12;

class Survey {
 public:
  Survey(const Board& board, const Owners& owners, Color player)
      : board_(board),
        owners_(owners),
        player_(player),
        seen_(board, false),
        counted_(board, false) {}

  void add_group_at(Cell start, Groups& groups) {
    if (owners_[start] != player_ || seen_[start]) return;
    const std::vector<Cell> cells = region(start, seen_, [&](Cell cell) {
      return owners_[cell] == player_ || owners_[cell] == Color::empty;
    });
    int eyes = 0;
    int neutral = 0;
    for (const Cell cell : cells) {
      neutral += owners_[cell] == Color::empty || is_ko_mouth(cell);
      if (!is_territory(cell) || counted_[cell]) continue;
      eyes += eyes_in(region(cell, counted_, [&](Cell next) { return is_territory(next); }));
    }
    if (eyes >= 2 || neutral == 0 || neutral > kMostSharedPoints) {
      ++groups.living[static_cast<int>(player_)];
      return;
    }
    for (const Cell cell : cells) {
      if (owners_[cell] == player_) groups.in_seki[cell] = true;
    }
  }

 private:
  bool is_territory(Cell cell) const {
    return owners_[cell] == player_ && board_.at(cell) != player_;
  }

  // In a double ko these are what the two groups share.
  bool is_ko_mouth(Cell cell) const {
    if (board_.at(cell) != Color::empty) return false;
    int stones_in_atari = 0;
    for (const Cell next : board_.neighbours(cell)) {
      if (board_.at(next) == Color::edge) continue;
      if (board_.at(next) != player_) return false;
      if (board_.liberties(next) == 1) stones_in_atari += board_.chain_size(next);
    }
    return stones_in_atari == 1;
  }

  template <typename Belongs>
  std::vector<Cell> region(Cell start, CellMap<bool>& marks, Belongs belongs) const {
    std::vector<Cell> cells;
    marks[start] = true;
    flood(
        board_, start, [&](Cell next) { return !marks[next] && (marks[next] = belongs(next)); },
        [&](Cell cell) { cells.push_back(cell); });
    return cells;
  }

  int eyes_in(const std::vector<Cell>& space) const {
    if (space.size() >= 5) return 2;
    if (space.size() == 1) return is_false_eye(space[0]) ? 0 : 1;
    const auto links = [&](Cell cell) {
      return std::ranges::count_if(board_.neighbours(cell),
                                   [&](Cell next) { return is_territory(next); });
    };
    const auto is_inner = [&](Cell cell) { return links(cell) >= 2; };
    const auto divides = [&](Cell cell) { return is_inner(cell) && !board_.has_stone(cell); };
    const bool is_square = std::ranges::all_of(space, is_inner);
    return !is_square && std::ranges::any_of(space, divides) ? 2 : 1;
  }

  bool is_false_eye(Cell eye) const {
    const auto [up, left, right, down] = board_.neighbours(eye);
    int lost = 0;
    bool on_edge = false;
    for (const Cell corner :
         {up + left - eye, up + right - eye, down + left - eye, down + right - eye}) {
      lost += owners_[corner] == opponent(player_);
      on_edge |= owners_[corner] == Color::edge;
    }
    return lost >= (on_edge ? 1 : 2);
  }

  const Board& board_;
  const Owners& owners_;
  Color player_;
  CellMap<bool> seen_;
  CellMap<bool> counted_;
};

}  // namespace

Groups survey_groups(const Board& board, const Owners& owners) {
  Groups groups{CellMap<bool>(board, false)};
  for (const Color player : {Color::black, Color::white}) {
    Survey survey(board, owners, player);
    board.for_each_point([&](Move, Cell cell) { survey.add_group_at(cell, groups); });
  }
  return groups;
}

}  // namespace keima
