#include "selfplay/worker.h"

#include <chrono>
#include <thread>

#include "base/parallel.h"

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
      }) {
  // With few games to play, the first thread must not take them all.
  const int64_t fair_share = (max_games - 1) / (2 * threads) + 1;
  const auto batch_size =
      static_cast<int>(std::min<int64_t>(settings_.selfplay.batch_size, fair_share));
  for (int i = 0; i < threads; ++i) {
    schedulers_.push_back(std::make_unique<Scheduler>([this] { return next_game(); }, batch_size));
  }
}

std::unique_ptr<ScheduledGame> Worker::next_game() {
  const int64_t number = started_++;
  if (number >= max_games_) return nullptr;
  return std::make_unique<SelfplayGame>(settings_, mix(seed_, number), source_, sink_);
}

void Worker::run(const std::function<bool()>& should_pause) {
  const int threads = static_cast<int>(schedulers_.size());
  std::atomic<bool> paused = false;
  std::atomic<int> playing = threads;
  run_parallel(threads, [&](int index, const std::atomic<bool>& failed) {
    const auto goes_on = [&] {
      if (index == 0 && !paused && should_pause()) paused = true;
      return !paused && !failed;
    };
    Scheduler& scheduler = *schedulers_[index];
    while (goes_on() && scheduler.step()) evaluations_ += scheduler.take_evaluation_count();
    scheduler.drain();
    evaluations_ += scheduler.take_evaluation_count();
    --playing;
    // The caller's thread keeps asking while the others finish their last games.
    while (index == 0 && playing > 0 && goes_on()) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  });
}

}  // namespace keima
