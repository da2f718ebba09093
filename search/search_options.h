#pragma once

#include <cstdint>
#include <string>

#include "base/options.h"

namespace keima {

// The search below the root, alike in play and self-play.
// What a search makes of a position in which a pass would win.
enum class WinningPass : uint8_t {
  // That is safe for the result, but understates the lead if there are dead stones to capture.
  played,
  // The game is won, and the network may raise the lead. Self-play needs this: its winner plays on,
  // so a loser who expected the count to stand would pass while its groups died.
  kept,
  searched,  // It is a position like any other.
};

struct SearchOptions {
  double c_puct = 1.1;
  double fpu_reduction = 0.2;
  double score_utility = 0.3;
  double visit_worth = 0.12;
  int tree_mb = 1024;
  // Self-play has nobody to judge dead stones, so under area rules it counts the board as it
  // stands.
  bool always_counts = false;
  // Whether a point is worth as much at any lead. Self-play needs sound scores in lopsided games.
  bool linear_score = false;
  WinningPass winning_pass = WinningPass::played;

  void declare(Options& options);
};

enum class RootMethod : uint8_t { gumbel, puct };

// How the root spends its visits and picks its move. As they stand, these are for the best play.
struct RootOptions {
  RootMethod method = RootMethod::puct;
  int candidates = 4;            // Gumbel: the moves that sequential halving starts with.
  double value_scale = 0.25;     // Gumbel: how far values outweigh the prior.
  double choice_noise = 1;       // Gumbel: the share of the noise that counts in the move's choice.
  double noise_weight = 0;       // PUCT: the share of Dirichlet noise in the prior.
  double prior_temperature = 1;  // PUCT: above 1, the search is wider.
  double noise_total = 10.83;
  double forced_playouts = 0;  // PUCT: the k of Wu (2019). 0 turns them off.
  double temperature = 0;      // PUCT: the move is drawn by visits^(1/temperature).
  bool stops_early = false;    // PUCT: it ends once the visits left cannot change the move.
};

}  // namespace keima
