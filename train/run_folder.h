#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/files.h"

namespace keima {

// Where things are in a run's folder.
class RunFolder {
 public:
  explicit RunFolder(Path root) : root_(std::move(root)) {}

  const Path& root() const { return root_; }
  Path config() const { return root_ / "config.toml"; }
  Path original_config() const { return root_ / "config.original.toml"; }
  Path latest() const { return root_ / "latest.safetensors"; }
  Path networks() const { return root_ / "nets"; }
  Path network(int generation) const;
  Path checkpoint() const { return root_ / "checkpoint.safetensors"; }
  Path games() const { return root_ / "games"; }
  Path metrics() const { return root_ / "metrics.jsonl"; }
  Path ratings() const { return root_ / "ratings"; }
  Path gating() const { return root_ / "gating"; }
  Path damaged() const { return root_ / "damaged"; }
  Path report() const { return root_ / "report.html"; }
  Path log() const { return root_ / "train.log"; }
  Path lock() const { return root_ / "learner.lock"; }

  bool exists() const {
    return std::filesystem::is_directory(networks()) && std::filesystem::exists(config());
  }
  // Those under networks(), in order.
  std::vector<int> generations() const;

 private:
  Path root_;
};

// Makes the folder, and keeps other learners out of it.
class LearnerLock {
 public:
  explicit LearnerLock(const RunFolder& run);

 private:
  std::optional<FileLock> lock_;
};

}  // namespace keima
