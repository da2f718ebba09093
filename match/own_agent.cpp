#include <algorithm>

#include "base/stopwatch.h"
#include "match/agent.h"
#include "match/thinker.h"
#include "search/parallel_search.h"

namespace keima {
namespace {

// Nothing lies between the player and the clock.
constexpr double kLagSeconds = 0.01;

class OwnAgent final : public Agent {
 public:
  OwnAgent(const Competitor& player, ShouldStop should_stop)
      : player_(player), should_stop_(std::move(should_stop)) {}

  void begin_game(const Referee& referee, uint64_t seed) override {
    thinker_.emplace(player_, referee.position(), seed);
  }

  std::optional<Move> choose_move(const Referee& referee, const Clock& clock) override {
    const Stopwatch stopwatch;
    const Thinking& thinking = player_.thinking;
    const TimeBudget budget = clock.budget(referee.position(), kLagSeconds);
    double seconds = budget.usual;
    const auto is_late = [&] {
      return stopwatch.seconds() >= std::min(seconds, thinking.play.seconds) || should_stop_();
    };
    std::optional<Move> move;
    for (thinker_->start_move(referee.is_playing_on()); !move;
         move = thinker_->finish_search(is_late)) {
      run_search(thinker_->search(), thinker_->evaluator(),
                 {thinking.threads, thinking.play.batch_size}, is_late);
      if (should_stop_()) throw Interrupted();
      seconds = budget.most;
    }
    thinker_->observe(*move);
    return move;
  }

  void observe_opponent(Turn turn) override { thinker_->observe(turn.move); }
  std::vector<Move> dead_stones(const Position& /*position*/) override {
    return thinker_->dead_stones();
  }

 private:
  const Competitor& player_;
  ShouldStop should_stop_;
  std::optional<Thinker> thinker_;
};

}  // namespace

std::unique_ptr<Agent> make_own_agent(const Competitor& player, const Conditions& /*conditions*/,
                                      Agent::ShouldStop should_stop) {
  return std::make_unique<OwnAgent>(player, std::move(should_stop));
}

}  // namespace keima
