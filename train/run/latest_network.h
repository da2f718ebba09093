#pragma once

#include <atomic>
#include <mutex>

#include "base/os/shared_files.h"
#include "net/eval/engine_options.h"
#include "selfplay/selfplay_game.h"
#include "train/run/checkpoint.h"

namespace keima {

// Follows the network that a run's learner published last.
class LatestNetwork {
 public:
  // Waits until the run has a sound network.
  LatestNetwork(const RunFolder& run, EngineOptions engine);

  // Any thread may call the next two, and one thread `refresh`.
  NamedNetwork current() const;
  bool is_trained() const { return is_trained_; }
  // The run's rows when that network was published. It is for the thread that refreshes.
  int64_t run_rows() const { return totals_.rows; }
  // A file that cannot be read gives a warning, and is tried again. The present network stays.
  void refresh();

 private:
  void refresh_unless_damaged();

  Path path_;
  EngineOptions engine_;
  std::optional<FileStatus> read_status_;
  RunTotals totals_;
  std::atomic<bool> is_trained_ = false;
  std::string last_fault_;
  mutable std::mutex mutex_;
  NamedNetwork network_;
};

}  // namespace keima
