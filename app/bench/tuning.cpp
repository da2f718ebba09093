#include "app/bench/tuning.h"

#include <algorithm>

namespace keima {
namespace {

constexpr int kMostGamesPerBatch = 8192;

std::vector<int> thread_counts(int most) {
  std::vector<int> counts;
  for (int count = most; count > 0 && counts.size() < 6; count = count * 2 / 3)
    counts.insert(counts.begin(), count);
  return counts;
}

int games_per_batch(const EngineOptions& engine, int batch_size) {
  if (!engine.on_gpu()) return batch_size;
  // A thread has two batches of games. So each GPU has two full batches in flight, and the threads
  // have as many again in hand.
  const int wanted = 2 * batch_size * static_cast<int>(engine.devices().size());
  return std::min((wanted + engine.threads - 1) / engine.threads, kMostGamesPerBatch);
}

}  // namespace

Tuning tune_selfplay(const Model& model, RunSettings settings, const NetworkRate& network,
                     double seconds) {
  EngineOptions& engine = settings.engine;
  if (engine.on_gpu()) engine.max_batch = network.batch_size;
  // A trial is over in the opening, where a cache would answer most of the games.
  engine.cache_mb = 0;
  const std::vector<int> counts = thread_counts(engine.threads);
  std::vector<Tuning> trials;
  for (const int threads : counts) {
    engine.threads = threads;
    settings.selfplay.batch_size = games_per_batch(engine, network.batch_size);
    const double rate =
        selfplay_rate(model, settings, seconds / static_cast<double>(counts.size()));
    trials.push_back({threads, engine.max_batch, settings.selfplay.batch_size, rate});
  }
  return first_near_the_best(trials);
}

}  // namespace keima
