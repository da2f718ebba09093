#include "match/batched_game.h"

namespace keima {

BatchedGame::BatchedGame(const Conditions& conditions, Fixture fixture, Sink sink)
    : fixture_(std::move(fixture)),
      sink_(std::move(sink)),
      referee_(conditions, fixture_),
      thinkers_{Thinker(*fixture_.black, referee_.position(), mix(fixture_.seed, 0)),
                Thinker(*fixture_.white, referee_.position(), mix(fixture_.seed, 1))} {
  mover().start_move(referee_.is_playing_on());
}

bool BatchedGame::play_move() {
  const std::optional<Move> move = mover().finish_search();
  if (!move) return true;
  referee_.play(*move);
  for (Thinker& thinker : thinkers_) thinker.observe(*move);
  if (referee_.phase() == Referee::Phase::marking) {
    referee_.mark_dead(thinkers_[0].dead_stones(), thinkers_[1].dead_stones());
  }
  if (referee_.phase() == Referee::Phase::over) {
    sink_(referee_.record());
    return false;
  }
  mover().start_move(referee_.is_playing_on());
  return true;
}

}  // namespace keima
