#include "selfplay/worker.h"

namespace keima {

Worker::Worker(SelfplaySettings settings, int threads, uint64_t seed, NetworkSource source,
               GameSink sink, int64_t max_games)
    : settings_(std::move(settings)),
      seed_(seed),
      max_games_(max_games),
      source_(std::move(source)),
      sink_([this, sink = std::move(sink)](const GameRecord& game) {
        const std::scoped_lock lock(sink_mutex_);
        sink(game);
        ++games_;
        positions_ += std::ssize(game.moves);
      }),
      pool_([this] { return next_game(); }, threads, settings_.selfplay.batch_size, max_games) {
  settings_.require_area_rules();
}

std::unique_ptr<ScheduledGame> Worker::next_game() {
  const int64_t number = started_++;
  if (number >= max_games_) return nullptr;
  return std::make_unique<SelfplayGame>(settings_, mix(seed_, number), source_, sink_);
}

}  // namespace keima
