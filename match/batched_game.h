#pragma once

#include <array>
#include <functional>

#include "match/referee.h"
#include "search/scheduler.h"

namespace keima {

// A game between two of Keima's own players, for the scheduler.
class BatchedGame final : public ScheduledGame {
 public:
  using Sink = std::function<void(const SgfGame&)>;

  BatchedGame(const Conditions& conditions, Fixture fixture, Sink sink);

  Search& search() override { return mover().search(); }
  Evaluator& evaluator() override { return mover().evaluator(); }
  bool play_move() override;

 private:
  Player make_player(const Competitor& competitor) const;
  void start_move();
  Player& mover() { return players_[static_cast<int>(referee_.position().to_move())]; }

  Fixture fixture_;
  Sink sink_;
  Referee referee_;
  std::array<Player, 2> players_;
};

}  // namespace keima
