#include "match/batched_game.h"

namespace keima {

BatchedGame::BatchedGame(const Conditions& conditions, Fixture fixture, Sink sink)
    : fixture_(std::move(fixture)),
      sink_(std::move(sink)),
      referee_(conditions, fixture_),
      players_{make_player(*fixture_.black), make_player(*fixture_.white)} {
  start_move();
}

Player BatchedGame::make_player(const Competitor& competitor) const {
  return {competitor.evaluator,
          competitor.settings_for(referee_.position().rules(), fixture_.seed)};
}

void BatchedGame::start_move() {
  mover().start_move(referee_.position(), Clock(), referee_.request());
}

bool BatchedGame::play_move() {
  const std::optional<Decision> decision = mover().finish_search();
  if (!decision) return true;
  const Position& position = referee_.position();
  if (decision->resigns) {
    referee_.lose(position.to_move(), Referee::Loss::resignation);
  } else {
    referee_.play(decision->move);
  }
  if (referee_.phase() == Referee::Phase::marking)
    referee_.mark_dead(players_[0].removed_stones(position), players_[1].removed_stones(position));
  if (referee_.phase() == Referee::Phase::over) {
    sink_(referee_.record());
    return false;
  }
  start_move();
  return true;
}

}  // namespace keima
