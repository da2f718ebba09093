#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "endgame/thermograph.h"

namespace keima {

// A budget of work has run out.
class TooHard : public std::exception {};

// Short games in canonical form (Conway, "On numbers and games"), each kept once, so that equal
// games have equal ids. Black is Left.
class GameTable {
 public:
  using Id = int;
  using Options = std::vector<Id>;

  // From now on, calls throw TooHard once they have made so many comparisons and games.
  void allow(int64_t work) { work_left_ = work; }
  size_t size() const { return games_.size() + comparisons_.size(); }

  Id number(Points value);
  Id make(Options black, Options white);
  Id shifted(Id game, Points by);
  Id negative(Id game);
  Id sum(Id a, Id b);
  // Cooled by a point, which turns the fight for the last one-point move into one for the last
  // move.
  Id chilled(Id game);

  bool is_at_most(Id a, Id b);
  bool is_number(Id game) const { return games_[game].options[0].empty(); }
  // None for a number.
  const Options& options(Id game, Color player) const {
    return games_[game].options[static_cast<int>(player)];
  }
  const Thermograph& thermograph(Id game) const { return games_[game].thermograph; }
  // Such as "2*", "1↑" or "{3|{2*|1*}}". Nothing if it would be very long.
  std::optional<std::string> text(Id game);

 private:
  struct Game {
    std::array<Options, 2> options;
    Thermograph thermograph;
    std::array<Points, 2> stops;  // With Black, and with White, to move.
  };

  void spend();
  Id add(std::array<Options, 2> options);
  std::optional<Id> as_number(const std::array<Options, 2>& options);
  bool is_as_good(Color player, Id a, Id b) {
    return player == Color::black ? is_at_most(b, a) : is_at_most(a, b);
  }
  void drop_dominated(Color player, Options& options);
  bool bypass_reversible(Color player, Id game, Options& list);
  template <typename Change>
  std::array<Options, 2> changed_options(Id game, Change change);

  std::vector<Game> games_;
  std::unordered_map<Points, Id> numbers_;
  std::map<std::array<Options, 2>, Id> forms_;
  std::map<std::array<Options, 2>, Id> canonical_;
  std::unordered_map<uint64_t, bool> comparisons_;
  std::map<std::pair<Id, Points>, Id> shifts_;
  std::unordered_map<uint64_t, Id> sums_;
  std::unordered_map<Id, Id> negatives_;
  std::unordered_map<Id, Id> chills_;
  int64_t work_left_ = INT64_MAX;
};

}  // namespace keima
