#pragma once

#include "base/random.h"
#include "selfplay/game_record.h"
#include "selfplay/selfplay_options.h"

namespace keima {

// How one self-play game begins.
struct GameStart {
  Shape shape;
  std::string rules;
  std::vector<Turn> handicap;
  std::vector<Turn> opening;  // Random moves, which are not trained on.
  // Whether the network has to say what komi is fair. Otherwise the run's komi is taken to be.
  bool is_unusual = false;
  double compensation = 1;  // The share of the fair komi that White gets.
  double komi_offset = 0;

  // Both are in half points.
  float nearest_komi(double points) const;
  float komi(double fair_komi) const {
    return nearest_komi(compensation * fair_komi + komi_offset);
  }
};

// Homes in on the komi at which a network sees no lead.
class FairKomi {
 public:
  explicit FairKomi(double first_guess) : guess_(first_guess) {}

  double guess() const { return guess_; }
  void weigh(double komi, double blacks_lead);

 private:
  double guess_;
  double step_ = 1;  // The komi that cancels a point of lead.
  double last_komi_ = 0;
  double last_lead_ = 0;
};

GameStart draw_start(const SelfplaySettings& settings, Random& random, int64_t run_rows = kNoRun);

}  // namespace keima
