#pragma once

#include <deque>

#include "base/random.h"
#include "train/data/training_row.h"

namespace keima {

// The most recent rows. It grows with the run, so that early games leave it soon and later ones
// stay longer.
class ReplayWindow {
 public:
  explicit ReplayWindow(WindowOptions options) : options_(options) {}

  // One game's rows, and when it was stored.
  void add(std::vector<TrainingRow> rows, int64_t time = 0);
  // Counts rows that are too old to be held.
  void skip(int64_t rows) { added_ += rows; }
  // Draws `count` of the `newest` rows, with replacement, each under a random symmetry.
  void sample(int count, int64_t newest, Random& random, TrainingBatch& batch) const;

  int64_t size() const { return std::ssize(rows_); }
  int64_t rows_added() const { return added_; }
  // Below 1 while it lacks games that were deleted, or that were another run's.
  double fullness() const;
  // Those of its rows' boards, each once.
  std::vector<Shape> shapes() const;
  // The time of the oldest game that has rows in it.
  int64_t oldest_time() const;
  // How many rows it holds once the run has had this many.
  int64_t capacity(int64_t run_rows) const;

 private:
  WindowOptions options_;
  std::deque<TrainingRow> rows_;
  struct Game {
    int64_t time;
    int64_t rows_left;
  };
  std::deque<Game> games_;
  int64_t added_ = 0;
};

}  // namespace keima
