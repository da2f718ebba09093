#include "app/bench/tuning.h"

#include "net/eval/gpu_engine.h"

namespace keima {
namespace {

std::vector<int> thread_counts(int most) {
  std::vector<int> counts;
  for (int count = most; count > 0 && counts.size() < 6; count = count * 2 / 3)
    counts.insert(counts.begin(), count);
  return counts;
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
    settings.selfplay.batch_size =
        engine.on_gpu() ? games_to_fill(engine, network.batch_size) : network.batch_size;
    const double rate =
        selfplay_rate(model, settings, seconds / static_cast<double>(counts.size()));
    trials.push_back({threads, engine.max_batch, settings.selfplay.batch_size, rate});
  }
  return first_near_the_best(trials);
}

}  // namespace keima
