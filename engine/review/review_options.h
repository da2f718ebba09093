#pragma once

#include "base/options.h"

namespace keima {

struct ReviewOptions {
  int visits = 200;
  double mistake_cost = 3;
  int live_visits = 50'000;
  int endgame_nodes = 50'000;

  void declare(Options& options) {
    options.add("review.endgame_nodes", endgame_nodes, 1, 20'000'000,
                "The most positions that the exact analysis searches in one region");
    options.add("review.visits", visits, 2, 100'000'000,
                "Visits for each position of a game. A suspected mistake gets four times as many");
    options.add("review.mistake_cost", mistake_cost, 0.1, 1000,
                "The least cost of a mistake: the points that it loses, and one more for each 10% "
                "of win rate");
    options.add("review.live_visits", live_visits, 2, 2'000'000'000,
                "Visits after which the browser board's analysis of a position rests");
  }
};

}  // namespace keima
