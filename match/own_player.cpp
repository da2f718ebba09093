#include "match/match_player.h"

namespace keima {
namespace {

class OwnPlayer final : public MatchPlayer {
 public:
  OwnPlayer(const Competitor& competitor, ShouldStop should_stop)
      : competitor_(competitor), should_stop_(std::move(should_stop)) {}

  void begin_game(const Referee& referee, uint64_t seed) override {
    const Position& start = referee.position();
    player_ = std::make_unique<Player>(competitor_.evaluator,
                                       competitor_.settings_for(start.rules(), seed));
    player_->start_new_game(start);
  }

  std::optional<Move> choose_move(const Referee& referee, const Clock& clock) override {
    const Decision decision =
        player_->choose_move(referee.position(), clock, referee.request(), {should_stop_});
    if (should_stop_()) throw Interrupted();
    return decision.resigns ? std::nullopt : std::optional(decision.move);
  }

  // The Player finds the move in the next position that it is given.
  void observe_opponent(Turn /*turn*/) override {}
  std::vector<Move> dead_stones(const Position& position) override {
    return player_->removed_stones(position);
  }

 private:
  const Competitor& competitor_;
  ShouldStop should_stop_;
  std::unique_ptr<Player> player_;
};

}  // namespace

std::unique_ptr<MatchPlayer> make_own_player(const Competitor& player,
                                             const Conditions& /*conditions*/,
                                             MatchPlayer::ShouldStop should_stop) {
  return std::make_unique<OwnPlayer>(player, std::move(should_stop));
}

}  // namespace keima
