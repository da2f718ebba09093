#include "train/run/data_source.h"

#include <spdlog/spdlog.h>

#include <chrono>
#include <future>
#include <mutex>

#include "base/error.h"
#include "net/eval/gpu_engine.h"
#include "selfplay/shard_reader.h"
#include "train/data/stored_games.h"
#include "train/run/checkpoint.h"
#include "train/run/fixed_games.h"
#include "train/run/worker_source.h"

namespace keima {
namespace {

SelfplaySettings fitted_settings(const RunSettings& settings, const Model& network) {
  const EngineOptions engine = chosen_engine(network, settings.engine, settings.game.shape);
  const int gpu_games = engine.on_gpu() ? games_to_fill(engine, engine.max_batch) : 0;
  return settings.for_selfplay(gpu_games, read_totals(network).rows);
}

// Its games reach the window through the disk, as any worker's do.
class SelfplaySource : public WorkerSource {
 public:
  SelfplaySource(const RunFolder& run, const RunSettings& settings, const Model& network)
      : WorkerSource(run, settings, network),
        settings_(settings),
        shapes_(selfplay_shapes(settings)),
        // A resumed run must not play its first games again.
        worker_(
            game_folders(run), fitted_settings(settings, network), settings_.engine.threads,
            mix(settings_.engine.seed, WorkerSource::counts().games),
            [this] { return current_network(); }, [this](const GameRecord& game) { count(game); }) {
  }

  void use_network(const Model& network) final {
    NamedNetwork named{network_name(network), make_evaluator(network, settings_.engine),
                       read_effort(network), read_totals(network).rows};
    worker_.set_batch_size(fitted_settings(settings_, network).games_per_batch());
    const std::scoped_lock lock(mutex_);
    std::swap(network_, named);
  }

  // The evaluator lasts through the trial, which must fit beside it.
  void prepare_gpus(const Model& network, const std::function<void()>& trial) override {
    const std::unique_ptr<Evaluator> evaluator = make_evaluator(network, settings_.engine);
    for (const Shape shape : shapes_) WarmUp(settings_.engine).finish(*evaluator, shape);
    trial();
  }

  GameSums gather(const Enough& enough) override {
    const DataCounts before = counts();
    unread_games_ = unread_rows_ = 0;
    play([&] {
      return enough(
          {before.games + unread_games_, before.rows + unread_rows_, worker_.counts().evaluations});
    });
    return read_new_games();
  }

  DataCounts counts() const final {
    DataCounts counts = WorkerSource::counts();
    counts.evaluations = worker_.counts().evaluations;
    return counts;
  }

  void finish() override { worker_.save(); }

 protected:
  void play(const std::function<bool()>& should_pause) { worker_.run(should_pause); }

 private:
  NamedNetwork current_network() {
    const std::scoped_lock lock(mutex_);
    return network_;
  }

  void count(const GameRecord& game) {
    ++unread_games_;
    unread_rows_ += row_count(game);
  }

  RunSettings settings_;
  std::vector<Shape> shapes_;
  std::mutex mutex_;
  NamedNetwork network_;
  std::atomic<int64_t> unread_games_ = 0;
  std::atomic<int64_t> unread_rows_ = 0;
  RecordingWorker worker_;
};

class BackgroundSelfplaySource final : public SelfplaySource {
 public:
  using SelfplaySource::SelfplaySource;
  // The future's own destructor then waits for the games to pause.
  ~BackgroundSelfplaySource() override { stopping_ = true; }

  void prepare_gpus(const Model& network, const std::function<void()>& trial) override {
    const bool was_playing = playing_.valid();
    pause_games();
    SelfplaySource::prepare_gpus(network, trial);
    if (was_playing) start_games();
  }

  GameSums gather(const Enough& enough) override {
    if (!playing_.valid()) start_games();
    return wait_for_games([&](const DataCounts& counts) {
      // Self-play ends early only by failing.
      if (playing_.wait_for(std::chrono::seconds(0)) == std::future_status::ready) playing_.get();
      return enough(counts);
    });
  }

  bool plays_in_background() const override { return true; }

  void finish() override {
    pause_games();
    SelfplaySource::finish();
    read_new_games();
  }

 private:
  void start_games() {
    stopping_ = false;
    playing_ =
        std::async(std::launch::async, [this] { play([this] { return stopping_.load(); }); });
  }

  void pause_games() {
    stopping_ = true;
    if (playing_.valid()) playing_.get();
  }

  std::atomic<bool> stopping_ = false;
  std::future<void> playing_;
};

class FixedSource final : public DataSource {
 public:
  FixedSource(const std::vector<Path>& games, const RunSettings& settings, const Model& network)
      : trained_({settings.train.window.max_rows, settings.train.window.max_rows, kAmpleLabels}),
        held_out_({settings.train.window.max_rows, settings.train.window.max_rows}) {
    teaching_ =
        read_fixed_games(games, encoder_for(network), targets_for(network, settings),
                         settings.engine.threads, [&](std::vector<TrainingRow> rows, double lot) {
                           ++games_;
                           (lot < kHeldOutShare ? held_out_ : trained_).add(std::move(rows));
                         });
    // It is better to learn from so few games than to refuse them.
    if (trained_.size() == 0) std::swap(trained_, held_out_);
    if (trained_.size() == 0) throw Error("the games in {} make no rows", games.front().string());
    if (held_out_.size() == 0) spdlog::warn("there are too few games for any to be held out");
    if (trained_.size() < trained_.rows_added()) {
      spdlog::warn("only the last {} of {} rows fit train.window_max_rows", trained_.size(),
                   trained_.rows_added());
    }
    rows_ = trained_.rows_added();
    // Stored labels must be as gentle on a parent as new ones.
    if (teaching_.is_all_labels()) trained_.skip(read_totals(network).parent_rows);
  }

  GameSums gather(const Enough& /*enough*/) override { return {}; }
  DataCounts counts() const override { return {games_, rows_, 0}; }
  const ReplayWindow& window() const override { return trained_; }
  const Teaching& teaching() const override { return teaching_; }
  bool is_fixed() const override { return true; }

  bool sample_fresh(int count, int64_t /*new_rows*/, Random& random,
                    TrainingBatch& batch) const override {
    if (held_out_.size() > 0) held_out_.sample(count, held_out_.size(), random, batch);
    return held_out_.size() > 0;
  }

 private:
  ReplayWindow trained_;
  ReplayWindow held_out_;
  Teaching teaching_;
  int64_t games_ = 0;
  int64_t rows_ = 0;
};

}  // namespace

std::vector<Shape> selfplay_shapes(const SelfplaySettings& settings) {
  std::vector<Shape> shapes = {settings.game.shape};
  for (const Share<Shape> other : size_shares(settings.selfplay.other_sizes))
    shapes.push_back(other.kind);
  return shapes;
}

GameFolders game_folders(const RunFolder& run) {
  return {run.games(), run.unfinished(), "run", [run] { run.require_same_folder(); }};
}

std::unique_ptr<DataSource> make_selfplay_source(const RunFolder& run, const RunSettings& settings,
                                                 const Model& network) {
  if (settings.engine.on_gpu())
    return std::make_unique<BackgroundSelfplaySource>(run, settings, network);
  return std::make_unique<SelfplaySource>(run, settings, network);
}

std::unique_ptr<DataSource> make_worker_source(const RunFolder& run, const RunSettings& settings,
                                               const Model& network) {
  return std::make_unique<WorkerSource>(run, settings, network);
}

std::unique_ptr<DataSource> make_fixed_source(const std::vector<Path>& games,
                                              const RunSettings& settings, const Model& network) {
  return std::make_unique<FixedSource>(games, settings, network);
}

}  // namespace keima
