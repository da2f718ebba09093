#pragma once

#include <algorithm>
#include <vector>

#include "selfplay/worker.h"
#include "tests/support/evaluators.h"

namespace keima {

inline SelfplaySettings small_selfplay(int size = 5) {
  SelfplaySettings settings;
  settings.game.shape = {size, size};
  settings.selfplay.visits = 12;
  settings.selfplay.opening_share = settings.selfplay.handicap_share = 0;
  return settings;
}

// Sorted by id.
inline std::vector<GameRecord> play_games(const SelfplaySettings& settings, int count,
                                          int threads = 1, uint64_t seed = 1) {
  std::vector<GameRecord> games;
  const NamedNetwork network{"hash", std::make_shared<HashEvaluator>()};
  Worker worker(
      settings, threads, seed, [&] { return NamedNetwork(network); },
      [&](const GameRecord& game) { games.push_back(game); }, count);
  worker.run([] { return false; });
  std::ranges::sort(games, {}, &GameRecord::id);
  return games;
}

}  // namespace keima
