#include "train/feed.h"

#include <spdlog/spdlog.h>

#include <chrono>
#include <mutex>
#include <thread>

#include "base/error.h"
#include "selfplay/shard_reader.h"
#include "selfplay/shard_writer.h"
#include "selfplay/worker.h"
#include "train/checkpoint.h"
#include "train/stored_games.h"

namespace keima {
namespace {

class WorkerFeed : public Feed {
 public:
  WorkerFeed(const RunFolder& run, const TrainOptions& options, const Model& network)
      : encoder_(encoder_for(network)),
        targets_(options.targets),
        reader_(run.games()),
        window_(options.window) {
    make_folder(run.games());
    const RunTotals totals = read_totals(network);
    read_into_window(reader_, encoder_, targets_, totals.rows, window_);
    deleted_games_ = std::max<int64_t>(0, totals.games - reader_.games());
  }

  GameSums gather(const Enough& enough) override {
    GameSums sums = read_new_games();
    while (!enough(counts())) {
      std::this_thread::sleep_for(std::chrono::milliseconds(200));
      const GameSums more = read_new_games();
      sums = {sums.games + more.games, sums.moves + more.moves,
              sums.black_points + more.black_points};
    }
    return sums;
  }

  FeedCounts counts() const final {
    return {deleted_games_ + reader_.games(), window_.rows_added(), evaluations_};
  }
  const ReplayWindow& window() const final { return window_; }

  bool sample_fresh(int count, int64_t new_rows, Random& random, TrainingBatch& batch) const final {
    if (new_rows > 0) window_.sample(count, new_rows, random, batch);
    return new_rows > 0;
  }

 protected:
  GameSums read_new_games() { return read_into_window(reader_, encoder_, targets_, 0, window_); }
  void set_evaluations(int64_t count) { evaluations_ = count; }

 private:
  const Encoder& encoder_;
  TargetOptions targets_;
  ShardReader reader_;
  ReplayWindow window_;
  int64_t deleted_games_ = 0;
  int64_t evaluations_ = 0;
};

// Its games reach the window through the disk, as any worker's do.
class SelfplayFeed final : public WorkerFeed {
 public:
  SelfplayFeed(const RunFolder& run, const RunSettings& settings, const Model& network)
      : WorkerFeed(run, settings.train, network),
        engine_(settings.engine),
        writer_(run.games()),
        // A resumed run must not play its first games again.
        worker_(
            settings, engine_.threads, mix(engine_.seed, counts().games),
            [this] { return network_; }, [this](const GameRecord& game) { store(game); }) {}

  void use_network(const Model& network) override {
    network_ = {network_name(network), make_evaluator(network, engine_)};
  }

  GameSums gather(const Enough& enough) override {
    const FeedCounts before = counts();
    unread_games_ = unread_rows_ = 0;
    worker_.run([&] {
      return enough(
          {before.games + unread_games_, before.rows + unread_rows_, worker_.counts().evaluations});
    });
    writer_.sync();
    set_evaluations(worker_.counts().evaluations);
    return read_new_games();
  }

 private:
  void store(const GameRecord& game) {
    writer_.write(game);
    ++unread_games_;
    unread_rows_ += row_count(game);
  }

  EngineOptions engine_;
  NamedNetwork network_;
  ShardWriter writer_;
  std::atomic<int64_t> unread_games_ = 0;
  std::atomic<int64_t> unread_rows_ = 0;
  Worker worker_;
};

class FixedFeed final : public Feed {
 public:
  FixedFeed(const Path& games, const TrainOptions& options, const Model& network)
      : trained_({options.window.max_rows, options.window.max_rows}),
        held_out_({options.window.max_rows, options.window.max_rows}) {
    constexpr int kHeldOutEvery = 20;
    ShardReader reader(games);
    reader.read_new([&](const GameRecord& game) {
      const bool held_out = reader.games() % kHeldOutEvery == 0;
      (held_out ? held_out_ : trained_)
          .add(encode_game(game, encoder_for(network), options.targets));
    });
    games_ = reader.games();
    if (trained_.size() == 0) throw Error("there are no game records in {}", games.string());
    if (trained_.size() < trained_.rows_added()) {
      spdlog::warn("only the last {} of {} rows fit train.window_max_rows", trained_.size(),
                   trained_.rows_added());
    }
  }

  GameSums gather(const Enough& /*enough*/) override { return {}; }
  FeedCounts counts() const override { return {games_, trained_.rows_added(), 0}; }
  const ReplayWindow& window() const override { return trained_; }
  bool is_fixed() const override { return true; }

  bool sample_fresh(int count, int64_t /*new_rows*/, Random& random,
                    TrainingBatch& batch) const override {
    if (held_out_.size() > 0) held_out_.sample(count, held_out_.size(), random, batch);
    return held_out_.size() > 0;
  }

 private:
  ReplayWindow trained_;
  ReplayWindow held_out_;
  int64_t games_ = 0;
};

}  // namespace

std::unique_ptr<Feed> make_selfplay_feed(const RunFolder& run, const RunSettings& settings,
                                         const Model& network) {
  return std::make_unique<SelfplayFeed>(run, settings, network);
}

std::unique_ptr<Feed> make_worker_feed(const RunFolder& run, const RunSettings& settings,
                                       const Model& network) {
  return std::make_unique<WorkerFeed>(run, settings.train, network);
}

std::unique_ptr<Feed> make_fixed_feed(const Path& games, const RunSettings& settings,
                                      const Model& network) {
  return std::make_unique<FixedFeed>(games, settings.train, network);
}

}  // namespace keima
