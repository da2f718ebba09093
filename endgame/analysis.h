#pragma once

#include <functional>
#include <map>
#include <memory>

#include "core/position.h"
#include "endgame/local_game.h"

// Splits a late position into independent regions, and values each by the Japanese count.
namespace keima {

// Why stones are taken as safe, from the surest to the least sure.
enum class Safety : uint8_t { proven, marked, judged };

struct SafetyAdvice {
  std::vector<Move> marked = {};  // One stone stands for its chain.
  // Black's ownership by Shape::index, with Black and then White to move. It is asked for only if
  // proofs and marks leave some region unsolved.
  std::function<std::array<std::vector<float>, 2>()> ownership = nullptr;
};

struct Region {
  std::vector<Move> points;
  Safety safety = Safety::proven;
  LocalValue::Status status = LocalValue::Status::too_large;
  // These two are for a region that is solved.
  std::optional<LocalBoard> board = {};
  std::shared_ptr<const LocalValue> value = {};

  bool is_solved() const { return status == LocalValue::Status::solved; }
  Points mean() const { return value->thermograph.mean(); }
  // Passing is free, so it is at least 0.
  Points temperature() const { return std::max<Points>(0, value->thermograph.temperature()); }
  // What a move gains when moves elsewhere are worth `ambient`.
  Points gain(const LocalMove& move, Points ambient) const {
    return sign(move.player) * (move.result.at(ambient) - mean()) + ambient;
  }
};

struct Endgame {
  std::vector<Region> regions;     // The hottest first, and the unsolved last.
  std::vector<Region> quiet;       // Those that are worth a whole number, which is in `settled`.
  Points settled = 0;              // Black's lead outside them, with prisoners and komi.
  Safety safety = Safety::proven;  // The least sure that anything rests on.
  // Marked stones that the opponent can force after all. The values hold only if it could not.
  std::vector<Move> forcible = {};

  bool is_solved() const { return regions.empty() || regions.back().is_solved(); }
  // These two need it to be solved.
  Points mean() const;
  Points temperature() const { return regions.empty() ? 0 : regions.front().temperature(); }
};

// Remembers the regions that it has met, since a move changes only one.
class EndgameAnalyser {
 public:
  explicit EndgameAnalyser(int max_nodes, HardKos hard_kos = HardKos::leave_unsolved)
      : limits_{max_nodes, hard_kos} {}

  // What it gave before is no longer valid.
  Endgame analyse(const Position& position, const SafetyAdvice& advice);
  // The same, but it gives up at once if a part is unsolved.
  std::optional<Endgame> solve(const Position& position, const SafetyAdvice& advice);
  GameTable& table() { return table_; }

 private:
  class Splitter;

  Endgame split(const Position& position, const SafetyAdvice& advice, bool needs_whole);
  std::shared_ptr<const LocalValue> value_of(const LocalBoard& board);

  LocalLimits limits_;
  GameTable table_;
  std::map<std::pair<int, uint64_t>, std::shared_ptr<const LocalValue>> known_;
};

}  // namespace keima
