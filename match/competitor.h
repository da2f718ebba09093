#pragma once

#include <memory>
#include <string>

#include "engine/endgame_oracle.h"
#include "engine/play_options.h"
#include "match/conditions.h"
#include "net/eval/engine_options.h"
#include "search/search_options.h"

namespace keima {

// How one of Keima's own players thinks.
struct Thinking {
  PlayOptions play = {.batch_size = 1};
  SearchOptions search = {};
  int threads = 1;
  OracleMaker make_oracle = nullptr;
  // Under area rules it passes only once no neutral point is left to fill, and names no dead
  // stones. Young networks would else pass at once, and their games would all end alike.
  bool plays_out = false;
};

struct Competitor {
  enum class Kind : uint8_t { network, random, rollout, outside };

  std::string name;
  Kind kind = Kind::network;
  Identity identity;
  std::shared_ptr<Evaluator> evaluator = {};  // Null for an outside engine.
  Thinking thinking = {};
  std::string command = {};  // An outside engine's, for the shell.

  // Whether its search can give one leaf at a time, whenever the scheduler comes to it.
  bool can_be_batched() const {
    return kind != Kind::outside && thinking.play.seconds == kNoLimit &&
           thinking.play.batch_size == 1 && thinking.threads == 1;
  }
};

using CompetitorHandle = std::shared_ptr<const Competitor>;

// The engine's seed is mixed with the name, so that two copies of a player differ as two runs of
// a program would.
EngineOptions own_engine(EngineOptions engine, const std::string& name);
// A match's folder knows it by its description.
Competitor evaluator_player(std::string name, std::string description,
                            std::shared_ptr<Evaluator> evaluator, const Thinking& thinking);
Competitor network_player(const std::string& name, const Model& model, const EngineOptions& engine,
                          const Thinking& thinking);
Competitor rollout_player(std::string name, uint64_t seed, const Thinking& thinking);
Competitor random_player(std::string name);
Competitor outside_player(std::string name, std::string command);

}  // namespace keima
