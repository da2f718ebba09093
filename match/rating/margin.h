#pragma once

#include <array>
#include <optional>

namespace keima {

// By how many points one player beats another on average. It tells players apart where wins do
// not: after a sweep, or when the colour decides every game.
struct Margin {
  double points = 0;
  double deviation = 0;

  // The 95% interval.
  double low() const { return points - 1.96 * deviation; }
  double high() const { return points + 1.96 * deviation; }
  Margin operator-() const { return {-points, deviation}; }
  // Of a chain of independent matches.
  Margin operator+(const Margin& other) const;
};

// One player's leads in the counted games against another.
class MarginSums {
 public:
  void add(bool as_black, double lead);
  // The two colours weigh alike, so komi cancels. Nothing until each has had two games.
  std::optional<Margin> margin() const;

 private:
  struct Sums {
    double games = 0;
    double leads = 0;
    double squares = 0;
  };

  std::array<Sums, 2> by_colour_;
};

}  // namespace keima
