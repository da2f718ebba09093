#include "selfplay/worker.h"

#include <algorithm>

namespace keima {

// A game that its worker can find for as long as it lasts.
class Worker::Game final : public ScheduledGame {
 public:
  // `start` is a seed, or an unfinished game.
  template <typename Start>
  Game(Worker& worker, uint64_t key, Start start)
      : worker_(worker),
        key_(key),
        sink_([this](const GameRecord& record) { worker_.finish(key_, record); }),
        game_(worker.settings_, std::move(start), worker.source_, sink_) {
    const std::scoped_lock lock(worker_.games_mutex_);
    worker_.playing_[key_] = &game_;
  }
  ~Game() override {
    const std::scoped_lock lock(worker_.games_mutex_);
    worker_.playing_.erase(key_);
  }

  Search& search() override { return game_.search(); }
  Evaluator& evaluator() override { return game_.evaluator(); }
  bool play_move() override { return game_.play_move(); }

 private:
  Worker& worker_;
  uint64_t key_;
  GameSink sink_;
  SelfplayGame game_;
};

Worker::Worker(SelfplaySettings settings, int threads, uint64_t seed, NetworkSource source,
               KeyedGameSink sink, int64_t max_games)
    : settings_(std::move(settings)),
      seed_(seed),
      max_games_(max_games),
      source_(std::move(source)),
      sink_(std::move(sink)),
      pool_([this] { return next_game(); }, threads, settings_.games_per_batch(), max_games) {
  settings_.require_playable_rules();
}

Worker::Worker(SelfplaySettings settings, int threads, uint64_t seed, NetworkSource source,
               GameSink sink, int64_t max_games)
    : Worker(
          std::move(settings), threads, seed, std::move(source),
          [sink = std::move(sink)](uint64_t /*key*/, const GameRecord& game) { sink(game); },
          max_games) {}

void Worker::resume(const GamesByKey& games) {
  waiting_.insert(waiting_.end(), games.begin(), games.end());
  // Keys are random, and a seeded job must not depend on them.
  std::ranges::sort(waiting_, std::greater(), [](const auto& entry) {
    return std::pair(entry.second.moves.size(), entry.second.id);
  });
  // The job that began these games may have had this seed, which would begin them again.
  for (const auto& [key, game] : waiting_) seed_ = mix(seed_, game.id);
}

GamesByKey Worker::unfinished() const {
  GamesByKey games(waiting_.begin(), waiting_.end());
  for (const auto& [key, game] : playing_) {
    if (std::optional<GameRecord> record = game->unfinished()) games[key] = std::move(*record);
  }
  return games;
}

std::unique_ptr<ScheduledGame> Worker::next_game() {
  const int64_t number = started_++;
  if (number >= max_games_) return nullptr;
  std::unique_lock lock(games_mutex_);
  if (waiting_.empty()) {
    lock.unlock();
    return std::make_unique<Game>(*this, mix(key_seed_, number), mix(seed_, number));
  }
  auto [key, record] = std::move(waiting_.front());
  waiting_.pop_front();
  lock.unlock();
  return std::make_unique<Game>(*this, key, std::move(record));
}

void Worker::finish(uint64_t key, const GameRecord& game) {
  const std::scoped_lock lock(sink_mutex_);
  sink_(key, game);
  ++games_;
  positions_ += std::ssize(game.moves);
}

}  // namespace keima
