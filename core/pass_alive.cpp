#include "core/pass_alive.h"

namespace keima {
namespace {

// Regions are the connected parts of all that is not the player's stones.
class Benson {
 public:
  Benson(const Board& board, Color player, bool suicide_allowed)
      : board_(board),
        player_(player),
        suicide_allowed_(suicide_allowed),
        region_of_(board, kNoRegion),
        eyes_(board, 0) {}

  void mark(Owners& owners) {
    for (Cell cell = 0; cell < board_.cell_count(); ++cell) {
      if (board_.at(cell) == Color::empty && region_of_[cell] == kNoRegion) add_region(cell);
    }
    if (!any_two_eyes_) return;
    remove_mortal_chains();
    board_.for_each_point([&](Move, Cell cell) {
      if (board_.at(cell) == player_ ? eyes_[board_.chain(cell)] >= 2 : is_territory(cell)) {
        owners[cell] = player_;
      }
    });
  }

 private:
  static constexpr int16_t kNoRegion = -1;

  struct Region {
    std::array<int16_t, 4> vital_to;  // Chains for which this is an eye.
    int vital_count;
    int inner_points;  // Those that touch none of the player's stones.
    bool safe;         // No chain around it is known to be mortal.
  };

  void add_region(Cell start) {
    const auto id = static_cast<int16_t>(region_count_++);
    Region& region = regions_[id] = {{}, 0, 0, true};
    for (const Cell next : board_.neighbours(start)) {
      const auto end = region.vital_to.begin() + region.vital_count;
      if (board_.at(next) == player_ &&
          std::find(region.vital_to.begin(), end, board_.chain(next)) == end) {
        region.vital_to[region.vital_count++] = static_cast<int16_t>(board_.chain(next));
      }
    }
    const auto enter = [&](Cell next) {
      const Color color = board_.at(next);
      if (color == player_ || color == Color::edge || region_of_[next] == id) return false;
      region_of_[next] = id;
      return true;
    };
    region_of_[start] = id;
    flood(board_, start, enter, [&](Cell cell) { add_point(region, cell); });
    for (int i = 0; i < region.vital_count; ++i) any_two_eyes_ |= ++eyes_[region.vital_to[i]] >= 2;
  }

  void add_point(Region& region, Cell cell) const {
    const std::array<Cell, 4> around = board_.neighbours(cell);
    if (region.inner_points < 2 &&
        std::ranges::none_of(around, [&](Cell next) { return board_.at(next) == player_; })) {
      ++region.inner_points;
    }
    // By suicide the opponent can empty the points that it holds, so those count too.
    if (board_.at(cell) != Color::empty && !suicide_allowed_) return;
    for (int i = region.vital_count - 1; i >= 0; --i) {
      const auto in_chain = [&](Cell next) { return board_.chain(next) == region.vital_to[i]; };
      if (std::ranges::none_of(around, in_chain)) {
        region.vital_to[i] = region.vital_to[--region.vital_count];
      }
    }
  }

  void remove_mortal_chains() {
    for (bool changed = true; changed;) {
      changed = false;
      board_.for_each_point([&](Move, Cell cell) {
        if (board_.at(cell) != player_ || eyes_[board_.chain(cell)] >= 2) return;
        for (const Cell next : board_.neighbours(cell)) {
          if (region_of_[next] == kNoRegion || !regions_[region_of_[next]].safe) continue;
          Region& region = regions_[region_of_[next]];
          region.safe = false;
          for (int i = 0; i < region.vital_count; ++i) --eyes_[region.vital_to[i]];
          changed |= region.vital_count > 0;
        }
      });
    }
  }

  // Two eyes need two inner points.
  bool is_territory(Cell cell) const {
    const Region& region = regions_[region_of_[cell]];
    return region.safe && region.inner_points < 2;
  }

  const Board& board_;
  Color player_;
  bool suicide_allowed_;
  bool any_two_eyes_ = false;
  CellMap<int16_t> region_of_;
  CellMap<int16_t> eyes_;  // For each chain, the safe regions that are vital to it.
  std::array<Region, kMaxCells / 2> regions_;
  int region_count_ = 0;
};

}  // namespace

Owners pass_alive_area(const Board& board, bool suicide_allowed) {
  Owners owners(board, Color::empty);
  for (const Color player : {Color::black, Color::white}) {
    Benson(board, player, suicide_allowed).mark(owners);
  }
  return owners;
}

}  // namespace keima
