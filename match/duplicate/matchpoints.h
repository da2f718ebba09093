#pragma once

#include <limits>
#include <string>
#include <string_view>
#include <vector>

// Duplicate scoring, as in bridge: a result is compared only with others from the same position.
namespace keima {

struct DuplicateGame {
  std::string black;
  std::string white;
  double net = 0;          // Black's final lead, which is infinite if it was not counted.
  std::string board = {};  // Games with the same one share a position.
  double black_matchpoints = 0;
  double white_matchpoints = 0;
};

struct DuplicateScore {
  std::string name;
  double matchpoints = 0;
  int games = 0;
  // Points a counted game over the mean result of each board, with the half-width of a 95% interval
  // over the boards. That is 0 for fewer than two.
  double lead = 0;
  double margin = 0;
};

// A resignation or a forfeit is worse for its loser than any count.
inline double uncounted_net(double black_points) {
  return black_points == 0.5 ? 0 : (black_points - 0.5) * std::numeric_limits<double>::infinity();
}

// Gives each side of each game a matchpoint for every other result on its board that it betters,
// and a half for each that it ties. The players come best first.
std::vector<DuplicateScore> score_duplicate(std::vector<DuplicateGame>& games);

// From a table with the columns black, white, net and perhaps board, as a spreadsheet saves it.
// Throws "line N: …".
std::vector<DuplicateGame> parse_duplicate_table(std::string_view bytes);

}  // namespace keima
