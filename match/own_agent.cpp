#include <algorithm>

#include "base/stopwatch.h"
#include "match/agent.h"
#include "match/thinker.h"
#include "search/parallel_search.h"

namespace keima {
namespace {

// An even share of the clock for the moves that are likely to be left.
double seconds_for_move(const Position& position, double seconds_left, double increment) {
  int empty = 0;
  const Board& board = position.board();
  board.for_each_point([&](Move, Cell cell) { empty += board.at(cell) == Color::empty; });
  const double moves_left = std::max(10.0, empty / 2.0);
  return std::min(seconds_left / moves_left + increment, seconds_left / 2);
}

class OwnAgent final : public Agent {
 public:
  OwnAgent(const Player& player, double increment, ShouldStop should_stop)
      : player_(player), increment_(increment), should_stop_(std::move(should_stop)) {}

  void begin_game(const Referee& referee, uint64_t seed) override {
    thinker_.emplace(player_, referee.position(), seed);
  }

  std::optional<Move> choose_move(const Referee& referee, double seconds_left) override {
    const Stopwatch clock;
    const Thinking& thinking = player_.thinking;
    const double seconds = std::min(thinking.play.seconds,
                                    seconds_for_move(referee.position(), seconds_left, increment_));
    std::optional<Move> move;
    for (thinker_->start_move(); !move; move = thinker_->finish_search()) {
      run_search(thinker_->search(), thinker_->evaluator(),
                 {thinking.threads, thinking.play.batch_size},
                 [&] { return clock.seconds() >= seconds || should_stop_(); });
      if (should_stop_()) throw Interrupted();
    }
    thinker_->observe(*move);
    return move;
  }

  void observe_opponent(Turn turn) override { thinker_->observe(turn.move); }
  std::vector<Move> dead_stones(const Position& /*position*/) override {
    return thinker_->dead_stones();
  }

 private:
  const Player& player_;
  double increment_;
  ShouldStop should_stop_;
  std::optional<Thinker> thinker_;
};

}  // namespace

std::unique_ptr<Agent> make_own_agent(const Player& player, const Conditions& conditions,
                                      Agent::ShouldStop should_stop) {
  return std::make_unique<OwnAgent>(player, conditions.match.increment, std::move(should_stop));
}

}  // namespace keima
