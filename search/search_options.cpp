#include "search/search_options.h"

namespace keima {

void SearchOptions::declare(Options& options) {
  options.add("search.exploration", c_puct, 0.01, 100,
              "The PUCT constant, for values from -1 to 1");
  options.add("search.first_play_reduction", fpu_reduction, 0, 4,
              "How much worse than its parent an unvisited move is taken to be, once the whole "
              "policy has been tried");
  options.add("search.score_utility", score_utility, 0, 10,
              "The weight of the lead, where a win is worth 1");
  options.add(
      "search.visit_worth", visit_worth, 0.001, kNoLimit,
      "Outside self-play, the best move has the highest value plus this times the logarithm "
      "of its visits. With inf it is the most visited");
  options.add(
      "search.tree_mb", tree_mb, 1, 16384,
      "Memory for one search's tree, which fills half of it, as it is copied at times. A move's "
      "search then ends, while analysis prunes the tree and goes on");
}

}  // namespace keima
