#pragma once

#include "base/random.h"
#include "selfplay/game_record.h"
#include "selfplay/selfplay_options.h"

namespace keima {

// How one self-play game begins.
struct GameStart {
  Shape shape;
  std::vector<Turn> handicap;
  std::vector<Turn> opening;  // Random moves, which are not trained on.
  // Whether the network has to say what komi is fair. Otherwise the run's komi is taken to be.
  bool is_unusual = false;
  double compensation = 1;  // The share of the fair komi that White gets.
  double komi_offset = 0;

  // Both are in half points.
  float even_komi(double fair_komi) const;
  float komi(double fair_komi) const { return even_komi(compensation * fair_komi + komi_offset); }
};

GameStart draw_start(const SelfplaySettings& settings, Random& random);

}  // namespace keima
