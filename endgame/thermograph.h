#pragma once

#include <vector>

#include "core/move.h"
#include "endgame/points.h"

// Thermography, after Berlekamp, "The economist's view of combinatorial games" (1996). Values are
// Black's, and each move is taxed by the temperature, which starts at -1.
namespace keima {

constexpr Points kColdest = -kPoint;

// A value as a continuous, piecewise linear function of the temperature.
class Trajectory {
 public:
  struct Piece {
    Points start = kColdest;
    Points value = 0;
    int slope = 0;

    Points at(Points temperature) const { return value + slope * (temperature - start); }
    bool operator==(const Piece&) const = default;
  };

  Trajectory() : Trajectory(0) {}
  explicit Trajectory(Points constant) : pieces_{{kColdest, constant, 0}} {}
  // The scaffold of a player with no move, which is worse than any other.
  static Trajectory hopeless(Color player);

  const std::vector<Piece>& pieces() const { return pieces_; }
  Points at(Points temperature) const { return piece_at(temperature).at(temperature); }
  const Piece& piece_at(Points temperature) const;

  // After a move by that player, which gives Black `gain` and is taxed.
  Trajectory after_move(Color player, Points gain) const;
  // What that player would choose of the two at each temperature.
  Trajectory best_for(Color player, const Trajectory& other) const;

  bool operator==(const Trajectory&) const = default;

 private:
  friend struct Thermograph;

  // Unless it only goes on with the last.
  void append(Points start, const Piece& line);
  void append_best(Color player, const Piece& a, const Piece& b, Points start, Points end);

  std::vector<Piece> pieces_;
};

struct Thermograph {
  Trajectory black;  // The result if Black has the first move.
  Trajectory white;

  static Thermograph of_number(Points value);
  // From each player's best move at each temperature.
  static Thermograph from_scaffolds(const Trajectory& black, const Trajectory& white);

  const Trajectory& wall(Color player) const { return player == Color::black ? black : white; }
  Points mean() const { return black.pieces().back().value; }
  Points temperature() const;
  // Whether that player's move is answered, just below the temperature.
  bool is_sente_for(Color player) const;
  // Whether a player needs two moves in a row there, as only a ko can make it.
  bool is_ko() const;

  bool operator==(const Thermograph&) const = default;
};

}  // namespace keima
