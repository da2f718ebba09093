#include "match/table.h"

#include <array>
#include <chrono>
#include <thread>

#include "base/stopwatch.h"

namespace keima {
namespace {

class LiveGame {
 public:
  LiveGame(const Conditions& conditions, const Fixture& fixture,
           const std::array<MatchPlayer*, 2>& players)
      : options_(conditions.match),
        referee_(conditions, fixture),
        players_(players),
        seed_(fixture.seed) {
    clocks_.fill(Clock(options_.time_control()));
  }

  const SgfGame& play() {
    try {
      for (const Color color : {Color::black, Color::white}) {
        call(color).begin_game(referee_, seed_);
      }
      while (referee_.phase() != Referee::Phase::over) {
        referee_.phase() == Referee::Phase::marking ? mark_dead_stones() : take_turn();
      }
    } catch (const EngineFault& fault) {
      referee_.lose(last_called_, Referee::Loss::forfeit, fault.what());
    }
    return referee_.record();
  }

 private:
  MatchPlayer& call(Color color) { return *players_[static_cast<int>(last_called_ = color)]; }

  void take_turn() {
    const Color mover = referee_.position().to_move();
    Clock& clock = clocks_[static_cast<int>(mover)];
    const Stopwatch stopwatch;
    const auto is_late = [&] {
      return stopwatch.seconds() >= clock.longest_move() + kClockGraceSeconds;
    };
    std::optional<Move> move;
    try {
      move = call(mover).choose_move(referee_, clock);
    } catch (const EngineTimeout&) {
      if (!is_late()) throw;
    }
    // The grace is for the whole game, and not for each move.
    double& overrun = overruns_[static_cast<int>(mover)];
    overrun += std::max(0.0, stopwatch.seconds() - clock.longest_move());
    if (overrun >= kClockGraceSeconds)
      return referee_.lose(mover, Referee::Loss::time, "ran out of time");
    clock.spend(stopwatch.seconds());
    if (!move) return referee_.lose(mover, Referee::Loss::resignation);
    referee_.play(*move, options_.has_clock() ? std::optional(clock.seconds_left()) : std::nullopt);
    if (referee_.phase() != Referee::Phase::over)
      call(opponent(mover)).observe_opponent({mover, *move});
  }

  void mark_dead_stones() {
    const std::vector<Move> by_black = call(Color::black).dead_stones(referee_.position());
    const std::vector<Move> by_white = call(Color::white).dead_stones(referee_.position());
    referee_.mark_dead(by_black, by_white);
  }

  const MatchOptions& options_;
  Referee referee_;
  std::array<MatchPlayer*, 2> players_;
  uint64_t seed_;
  std::array<Clock, 2> clocks_;
  std::array<double, 2> overruns_{};
  Color last_called_ = Color::black;
};

}  // namespace

SgfGame Table::play(const Fixture& fixture) {
  SgfGame record =
      LiveGame(conditions_, fixture, {&seated(fixture.black), &seated(fixture.white)}).play();
  if (const GameResult result = result_of(record).value(); result.forfeited) {
    // A batch system signals every process of a job, and the engine may be the first to go.
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
    if (should_stop_()) throw Interrupted();
    players_.erase(result.black_points == 0 ? fixture.black : fixture.white);
  }
  // Trees are large, and cheap to make again.
  std::erase_if(players_,
                [](const auto& entry) { return entry.first->kind != Competitor::Kind::outside; });
  return record;
}

MatchPlayer& Table::seated(const CompetitorHandle& player) {
  std::unique_ptr<MatchPlayer>& seat = players_[player];
  const auto make =
      player->kind == Competitor::Kind::outside ? make_outside_player : make_own_player;
  if (!seat) seat = make(*player, conditions_, should_stop_);
  return *seat;
}

}  // namespace keima
