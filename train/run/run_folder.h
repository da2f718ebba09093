#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/os/files.h"

namespace keima {

// Where things are in a run's folder.
class RunFolder {
 public:
  explicit RunFolder(Path root) : root_(std::move(root)) {}

  const Path& root() const { return root_; }
  Path config() const { return at("config.toml"); }
  Path jobs() const { return at("jobs"); }
  Path latest() const { return at("latest.safetensors"); }
  Path networks() const { return at("nets"); }
  Path network(int generation) const;
  Path checkpoint() const { return at("checkpoint.safetensors"); }
  Path games() const { return at("games"); }
  Path unfinished() const { return at("unfinished"); }
  Path parent_window() const { return at("parent.window"); }
  Path metrics() const { return at("metrics.jsonl"); }
  Path ratings() const { return at("ratings"); }
  Path gating() const { return at("gating"); }
  Path damaged() const { return at("damaged"); }
  Path rolled_back() const { return at("rolled-back"); }
  Path report() const { return at("report.html"); }
  Path log() const { return at("train.log"); }
  Path lock() const { return at("learner.lock"); }

  bool exists() const {
    return std::filesystem::is_directory(networks()) && std::filesystem::exists(config());
  }
  // Those under networks(), in order.
  std::vector<int> generations() const;

  // A copy that stays with this run, and not with its name. Once `anchor`, a file or folder in it,
  // has been removed or replaced, the copy throws instead of giving a path.
  RunFolder tied_to(const Path& anchor) const;
  void require_same_folder() const;
  // The same, but cheap enough to call between any two batches.
  void require_same_folder_at_times() const;

 private:
  struct Tie;

  Path at(const char* name) const;

  Path root_;
  std::shared_ptr<Tie> tie_;
};

// Makes the folder, and keeps other learners out of it.
class LearnerLock {
 public:
  explicit LearnerLock(const RunFolder& run);

 private:
  std::optional<FileLock> lock_;
};

}  // namespace keima
