#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/move.h"

namespace keima {

class Position;

// A game that is played on top of Go's rules, and its state at one moment. An object never changes,
// so the copies of a Position share it. Each default is what plain Go does.
class Variant {
 public:
  // What a move does beyond the board.
  struct Step {
    Color to_move;
    std::shared_ptr<const Variant> state = nullptr;  // Null if the state stays as it is.
    bool returns_prisoner = false;                   // The mover gives one back to the opponent.
    bool ends_game = false;                          // As two passes would.
  };

  virtual ~Variant() = default;

  // The board's own rules must allow the move as well.
  virtual bool allows(const Position& /*position*/, Move move) const {
    return move.is_point() || move.is_pass();
  }
  // Gives the move that stands in the pass's place among the legal moves, if there is one.
  virtual std::optional<Move> pass_move(bool /*can_place_stone*/) const { return Move::pass(); }
  // The position is the one before the move.
  virtual Step play(const Position& position, Move move) const = 0;

  // Who has won outright, with no count.
  virtual std::optional<Color> winner() const { return std::nullopt; }
  // Names the event that wins outright, for a sentence such as "... ended the game".
  virtual std::string_view winning_event() const { return "an outright win"; }
  // The points that a player holds apart from the board.
  virtual double points(Color /*player*/) const { return 0; }
  virtual bool counts_board() const { return true; }
  // Given if it is not the one that the rules of the count suggest.
  virtual std::optional<float> usual_komi() const { return std::nullopt; }
  virtual bool equals(const Variant& other) const { return this == &other; }

  // The rest is what a search must be told, since a network may know only plain Go.

  // The moves with which the side to move wins outright.
  virtual std::vector<Move> winning_moves(const Position& /*position*/) const { return {}; }
  virtual void adjust_logits(const Position& /*position*/, std::span<const Move> /*moves*/,
                             std::span<float> /*logits*/) const {}
  // Whether the aim is the largest margin, so that every point counts alike.
  virtual bool plays_for_points() const { return false; }
  // Whether the next turn is one that a search cannot look past, such as a sealed bid.
  virtual bool stops_search() const { return false; }
};

// For a state that lives as long as the program. Copying the pointer then counts no references.
inline std::shared_ptr<const Variant> unowned(const Variant* state) {
  return {std::shared_ptr<const Variant>(), state};
}

}  // namespace keima
