#pragma once

#include <functional>
#include <vector>

#include "engine/player.h"
#include "engine/review/review_options.h"
#include "records/sgf/game.h"

namespace keima {

constexpr int kMaxReviewedMoves = 2000;

struct Mistake {
  std::vector<Move> better_line;
  Value better_value;  // Black's.
  // These three are the player's, against that line.
  float winrate_lost = 0;
  float points_lost = 0;
  float cost = 0;
};

struct MoveReview {
  int number = 0;  // From 1.
  Turn turn;
  Value value;  // Black's, after the move.
  std::optional<Mistake> mistake = {};
  std::optional<double> temperature = {};  // After the move.
};

struct ReviewCallbacks {
  int first_move = 1;
  bool with_temperature = false;
  // Hears of each move in turn, and again if later moves change the verdict on it.
  std::function<void(const MoveReview&)> on_move = [](const MoveReview&) {};
  std::function<bool()> should_stop = [] { return false; };
};

// An engine that judges moves needs sound leads more than a safe win.
inline PlayerSettings for_study(PlayerSettings settings) {
  settings.search.winning_pass = WinningPass::searched;
  return settings;
}

// Throws for a game that is too long.
void check_review_length(const SgfGame& game);
// Throws for that too, or if it cannot be replayed. A review that is stopped is shorter.
std::vector<MoveReview> review_game(const SgfGame& game, Player& player,
                                    const ReviewOptions& options, const ReviewCallbacks& callbacks);

// The costliest first.
std::vector<MoveReview> mistakes_of(const std::vector<MoveReview>& moves);

}  // namespace keima
