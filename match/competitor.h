#pragma once

#include <memory>
#include <string>

#include "engine/player.h"
#include "match/conditions.h"
#include "net/eval/engine_options.h"

namespace keima {

// Changes what differs from the GTP engine by default. A match supplies the openings, wants every
// game counted, and has no network between a player and its clock.
PlayerSettings for_match(PlayerSettings settings);

struct Competitor {
  enum class Kind : uint8_t { network, random, rollout, outside };

  std::string name;
  Kind kind = Kind::network;
  Identity identity;
  std::shared_ptr<Evaluator> evaluator = {};  // Null for an outside engine.
  PlayerSettings settings = {};
  std::string command = {};  // An outside engine's, for the shell.

  // Whether its search can give one leaf at a time, whenever the scheduler comes to it.
  bool can_be_batched() const {
    return kind != Kind::outside && settings.play.seconds == kNoLimit &&
           settings.play.batch_size == 1 && settings.threads == 1;
  }
  // Those of its Player in one game.
  PlayerSettings settings_for(const Rules& rules, uint64_t seed) const;
};

using CompetitorHandle = std::shared_ptr<const Competitor>;

// A match's folder knows it by its description.
Competitor evaluator_player(std::string name, std::string description,
                            std::shared_ptr<Evaluator> evaluator, const PlayerSettings& settings);
Competitor network_player(const std::string& name, const Model& model, const EngineOptions& engine,
                          const PlayerSettings& settings);
Competitor rollout_player(std::string name, uint64_t seed, const PlayerSettings& settings);
Competitor random_player(std::string name);
Competitor outside_player(std::string name, std::string command);

}  // namespace keima
