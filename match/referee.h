#pragma once

#include <span>
#include <string>

#include "match/schedule.h"

namespace keima {

// Runs one game by Keima's rules, and keeps its record.
class Referee {
 public:
  enum class Phase : uint8_t {
    playing,
    marking,     // Both have passed, and the rules need to know which stones are dead.
    playing_on,  // They disagreed, so dead stones must be captured.
    over,
  };
  enum class Loss : uint8_t { resignation, time, forfeit };

  Referee(const Conditions& conditions, const Fixture& fixture);

  Phase phase() const { return phase_; }
  bool is_playing_on() const { return phase_ == Phase::playing_on; }
  // What is asked of the side to move.
  MoveRequest request() const {
    return is_playing_on() ? MoveRequest::clean_up : MoveRequest::play;
  }
  const Position& position() const { return position_; }
  const SgfGame& record() const { return record_; }

  // For the side to move. An illegal move forfeits.
  void play(Move move, std::optional<double> seconds_left = {});
  // Takes the stones that each player holds to be dead.
  void mark_dead(std::span<const Move> by_black, std::span<const Move> by_white);
  void lose(Color loser, Loss how, std::string_view reason = "");

 private:
  void count(float black_lead);

  SgfGame record_;
  Position position_;
  Phase phase_ = Phase::playing;
  int passes_ = 0;
};

}  // namespace keima
