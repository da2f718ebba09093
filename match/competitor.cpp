#include "match/competitor.h"

#include <fmt/format.h>

#include "base/random.h"
#include "match/baselines.h"
#include "net/format/tensor_file.h"
#include "variants/coupon_adapter.h"

namespace keima {
namespace {

Identity searching_identity(std::string player, const Thinking& thinking) {
  return {{"player", std::move(player)},
          {"visits", fmt::to_string(thinking.play.visits)},
          {"seconds", fmt::to_string(thinking.play.seconds)}};
}

}  // namespace

EngineOptions own_engine(EngineOptions engine, const std::string& name) {
  engine.seed = static_cast<int64_t>(mix(engine.seed, hash_text(name)) >> 1);
  return engine;
}

Competitor evaluator_player(std::string name, std::string description,
                            std::shared_ptr<Evaluator> evaluator, const Thinking& thinking) {
  return {std::move(name), Competitor::Kind::network,
          searching_identity(std::move(description), thinking),
          with_coupon_adapter(std::move(evaluator)), thinking};
}

Competitor network_player(const std::string& name, const Model& model, const EngineOptions& engine,
                          const Thinking& thinking) {
  return evaluator_player(name, "network " + checksum(model.tensors),
                          make_evaluator(model, own_engine(engine, name)), thinking);
}

Competitor rollout_player(std::string name, uint64_t seed, const Thinking& thinking) {
  const auto evaluator = std::make_shared<RolloutEvaluator>(mix(seed, hash_text(name)));
  return {std::move(name), Competitor::Kind::rollout, searching_identity("rollout", thinking),
          evaluator, thinking};
}

Competitor random_player(std::string name) {
  Thinking thinking;
  thinking.play.visits = 1;
  return {std::move(name),
          Competitor::Kind::random,
          {{"player", "random"}},
          std::make_shared<UniformEvaluator>(),
          thinking};
}

Competitor outside_player(std::string name, std::string command) {
  Competitor player{std::move(name), Competitor::Kind::outside, {{"player", "gtp:" + command}}};
  player.command = std::move(command);
  return player;
}

}  // namespace keima
