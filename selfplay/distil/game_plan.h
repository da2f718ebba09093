#pragma once

#include <array>
#include <string>
#include <vector>

#include "base/random.h"
#include "core/position.h"
#include "selfplay/distil/distil_options.h"

// The chances that make a teacher's games varied.
namespace keima {

struct PlayingStyle {
  float temperature = 1;
  double random_share = 0;  // Of its moves.
};

struct GamePlan {
  std::string rules;
  float komi = 0;
  std::vector<Turn> handicap;
  int random_opening_moves = 0;
  double label_share = 1;
  std::array<PlayingStyle, 2> styles;  // Black's and White's.
  int most_moves = 0;
  bool ends_when_decided = false;
};

// Each board comes up as often as it takes to give it its share of the labels.
Shape draw_board(Shape main_board, const DistilOptions& options, Random& random);
GamePlan draw_plan(Shape shape, const DistilOptions& options, Random& random);
// The komi for one label. `blacks_lead` is the latest estimate, at the game's own komi.
float draw_label_komi(const Position& position, float blacks_lead, Random& random);

}  // namespace keima
