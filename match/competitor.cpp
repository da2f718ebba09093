#include "match/competitor.h"

#include <fmt/format.h>

#include "base/random.h"
#include "match/baselines.h"
#include "net/format/tensor_file.h"
#include "variants/coupon_adapter.h"
#include "variants/playing.h"

namespace keima {
namespace {

constexpr double kLagSeconds = 0.01;

PlayerSettings without_network(PlayerSettings settings) {
  settings.ending = EndingStyle::counted;
  // One rollout says nothing of a move.
  settings.search.visit_worth = kNoLimit;
  return settings;
}

Identity searching_identity(std::string player, const PlayerSettings& settings) {
  return {{"player", std::move(player)},
          {"visits", fmt::to_string(settings.play.visits)},
          {"seconds", fmt::to_string(settings.play.seconds)}};
}

}  // namespace

PlayerSettings for_match(PlayerSettings settings) {
  PlayOptions& play = settings.play;
  // One leaf at a time is the strongest for a number of visits, and lets games share batches.
  play.batch_size = settings.threads = 1;
  play.resign_winrate = play.opening_temperature = 0;
  play.lag = kLagSeconds;
  play.clock_seconds = PlayOptions().clock_seconds;
  settings.clock_lifts_visits = false;
  // A count that is never hurried is the same on every machine.
  settings.count_seconds = kNoLimit;
  return settings;
}

PlayerSettings Competitor::settings_for(const Rules& rules, uint64_t seed) const {
  PlayerSettings own = settings;
  own.seed = seed;
  // Under territory rules, capturing dead stones would cost points.
  if (own.ending == EndingStyle::played_out && rules.counts_territory())
    own.ending = EndingStyle::estimated;
  return own;
}

Competitor evaluator_player(std::string name, std::string description,
                            std::shared_ptr<Evaluator> evaluator, const PlayerSettings& settings) {
  return {std::move(name), Competitor::Kind::network,
          searching_identity(std::move(description), settings),
          with_coupon_adapter(std::move(evaluator)), settings};
}

Competitor network_player(const std::string& name, const Model& model, const EngineOptions& engine,
                          const PlayerSettings& settings) {
  return {name, Competitor::Kind::network,
          searching_identity("network " + checksum(model.tensors), settings),
          playing_evaluator(model, engine, settings.play), settings};
}

Competitor rollout_player(std::string name, uint64_t seed, const PlayerSettings& settings) {
  const auto evaluator = std::make_shared<RolloutEvaluator>(mix(seed, hash_text(name)));
  return {std::move(name), Competitor::Kind::rollout, searching_identity("rollout", settings),
          evaluator, without_network(settings)};
}

Competitor random_player(std::string name) {
  PlayerSettings settings = for_match(without_network({}));
  settings.play.visits = 1;
  settings.plays_at_random = true;
  return {std::move(name),
          Competitor::Kind::random,
          {{"player", "random"}},
          std::make_shared<UniformEvaluator>(),
          settings};
}

Competitor outside_player(std::string name, std::string command) {
  Competitor player{std::move(name), Competitor::Kind::outside, {{"player", "gtp:" + command}}};
  player.command = std::move(command);
  return player;
}

}  // namespace keima
