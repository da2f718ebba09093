#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "base/error.h"
#include "search/driver.h"

namespace keima {

// What a Player needs to know of a variant, beyond its rules. One Player owns it, and asks it about
// every position, whatever the variant. Each default suits a game that a search alone can play.
class Adviser {
 public:
  // How much searching one question may take.
  struct Effort {
    int visits = 1;
    Parallelism parallelism = {};
    std::function<bool()> should_stop = [] { return false; };
  };

  virtual ~Adviser() = default;

  // Gives nothing if the move is for the Player's search to choose.
  virtual std::optional<Move> move(const Position& /*position*/, const Effort& /*effort*/) {
    return std::nullopt;
  }
  // Whether passes and dead stones now matter as they do in plain Go, so that the pass check
  // applies.
  virtual bool ends_as_go(const Position& position) const { return position.variant() == nullptr; }
  // Whether a search can value the position. Otherwise a review takes the evaluator's value.
  virtual bool can_search(const Position& /*position*/) const { return true; }
  // Whether a search can tell good moves from bad. Otherwise a review names no mistake.
  virtual bool can_compare_moves(const Position& /*position*/) const { return true; }
  // The size of the biggest move on the board by the Japanese count, whatever the game's rules.
  virtual double temperature(const Position& /*position*/, const Effort& /*effort*/) {
    throw Error("this player cannot estimate a temperature");
  }
};

// The evaluator outlives the Adviser.
using AdviserFactory = std::function<std::unique_ptr<Adviser>(Evaluator&, const SearchOptions&)>;

// The pass, or the move that a variant puts in its place.
inline Move pass_move(const Position& position) {
  const Variant* variant = position.variant();
  return variant != nullptr ? variant->pass_move(false).value_or(Move::pass()) : Move::pass();
}

}  // namespace keima
