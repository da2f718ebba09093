#pragma once

#include <mutex>

#include "net/engine_options.h"
#include "selfplay/selfplay_game.h"
#include "train/run_folder.h"

namespace keima {

// Follows the network that a run's learner published last.
class LatestNetwork {
 public:
  // Throws if the run has no readable network yet.
  LatestNetwork(const RunFolder& run, EngineOptions engine);

  // Any thread may call `current`, and one thread `refresh`.
  NamedNetwork current() const;
  // A file that cannot be read gives a warning, and the present network stays.
  void refresh();

 private:
  void load();

  Path path_;
  EngineOptions engine_;
  std::filesystem::file_time_type loaded_time_;
  mutable std::mutex mutex_;
  NamedNetwork network_;
};

}  // namespace keima
