#pragma once

#include <functional>
#include <memory>

#include "base/random.h"
#include "net/graph/model.h"
#include "selfplay/recording_worker.h"
#include "train/data/stored_games.h"
#include "train/run/run_folder.h"
#include "train/run/train_options.h"

namespace keima {

struct DataCounts {
  int64_t games = 0;
  int64_t rows = 0;  // All that the run has had, those that have left the window too.
  int64_t evaluations = 0;
};

// Where a learner's rows come from.
class DataSource {
 public:
  // Takes the counts so far. Asked often.
  using Enough = std::function<bool(const DataCounts&)>;

  virtual ~DataSource() = default;

  virtual void use_network(const Model& /*network*/) {}
  // Has the GPUs meet a network that may be of a new kind, and then runs `trial`. Both time their
  // alternatives, so no games are played meanwhile.
  virtual void prepare_gpus(const Model& /*network*/, const std::function<void()>& trial) {
    trial();
  }
  // Returns the new games once it has had `enough`, with the window up to date.
  virtual GameSums gather(const Enough& enough) = 0;
  // Repairs and prunes the run's shards. The rows so far must have been published.
  virtual void repair_and_prune() {}
  virtual DataCounts counts() const = 0;
  virtual const ReplayWindow& window() const = 0;
  // Whose labels it has read.
  virtual const Teaching& teaching() const = 0;
  // Draws rows that have not been trained on, given that the last `new_rows` have not.
  // False if there are none.
  virtual bool sample_fresh(int count, int64_t new_rows, Random& random,
                            TrainingBatch& batch) const = 0;
  // Whether games go on between calls to `gather`.
  virtual bool plays_in_background() const { return false; }
  // Stops self-play and saves its unfinished games. Throws if it has failed.
  virtual void finish() {}
  // A fixed set never has new rows, so its generations do not wait for any.
  virtual bool is_fixed() const { return false; }
};

// The boards that the run's games are played on.
std::vector<Shape> selfplay_shapes(const SelfplaySettings& settings);
// Where the run's workers keep their games.
GameFolders game_folders(const RunFolder& run);

// Plays the run's games in this process: on a GPU all the time, and on a CPU in turns with
// training. It takes in other workers' games too.
std::unique_ptr<DataSource> make_selfplay_source(const RunFolder& run, const RunSettings& settings,
                                                 const Model& network);
// Waits for the games that separate workers write to the run.
std::unique_ptr<DataSource> make_worker_source(const RunFolder& run, const RunSettings& settings,
                                               const Model& network);
// The games under these paths, with one in twenty held out. Throws if a path has none.
std::unique_ptr<DataSource> make_fixed_source(const std::vector<Path>& games,
                                              const RunSettings& settings, const Model& network);

}  // namespace keima
