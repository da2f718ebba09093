#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <optional>

#include "base/error.h"
#include "match/referee.h"

namespace keima {

// An outside engine's fault. The message follows the player's name: "played…".
class EngineFault : public Error {
 public:
  using Error::Error;
};

// It gave no reply in time.
class EngineTimeout : public EngineFault {
 public:
  using EngineFault::EngineFault;
};

// The match was stopped while a player was thinking.
class Interrupted : public std::exception {};

// How far a clock may run below zero, for the lag of pipes and of the machine.
constexpr double kClockGraceSeconds = 1;

// A player of one game at a time, on the caller's thread. Any call may throw an EngineFault.
class MatchPlayer {
 public:
  using ShouldStop = std::function<bool()>;

  virtual ~MatchPlayer() = default;

  // Both players get the same seed.
  virtual void begin_game(const Referee& referee, uint64_t seed) = 0;
  // Gives nothing to resign.
  virtual std::optional<Move> choose_move(const Referee& referee, const Clock& clock) = 0;
  virtual void observe_opponent(Turn turn) = 0;
  virtual std::vector<Move> dead_stones(const Position& position) = 0;
};

// The player and the conditions must outlive the result.
std::unique_ptr<MatchPlayer> make_own_player(const Competitor& player, const Conditions& conditions,
                                             MatchPlayer::ShouldStop should_stop);
std::unique_ptr<MatchPlayer> make_outside_player(const Competitor& player,
                                                 const Conditions& conditions,
                                                 MatchPlayer::ShouldStop should_stop);

// Throws unless an outside engine starts and accepts the board, so that a mistyped command is an
// error and not a string of forfeits.
void check_outside_engine(const Competitor& player, const Conditions& conditions);

}  // namespace keima
