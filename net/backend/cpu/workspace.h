#pragma once

#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "net/backend/backend.h"
#include "net/backend/cpu/kernels.h"
#include "net/backend/cpu/plan.h"

namespace keima::cpu {

// How many rows of a batch go through the network together, at most.
size_t largest_group(const Plan& plan, int width, int height);

// The memory in which one thread runs one Plan. It only ever grows.
class Workspace {
 public:
  // Makes room for the input, a group of rows at a time.
  void prepare(const Plan& plan, const InputRows& input);

  size_t group_rows() const { return group_rows_; }
  size_t width() const { return width_; }
  size_t points(const Value& value) const { return value.spatial ? board_points_ : 1; }
  // Null if the value does not exist.
  float* data(const Value& value) { return value.exists() ? starts_[value.buffer] : nullptr; }
  const Tiling& tiling() const { return tiling_; }
  WinogradScratch& scratch() { return scratch_; }
  InputPatternTable& input_patterns() { return input_patterns_; }
  QuantisedPoints& quantised_points() { return quantised_points_; }
  AttentionScratch& attention() { return attention_; }

 private:
  void prepare_winograd(const Plan& plan, bool shape_has_changed);
  void prepare_attention(const AttentionShape& shape);

  size_t width_ = 0;
  size_t board_points_ = 0;
  size_t group_rows_ = 0;
  std::vector<Floats> buffers_;
  std::vector<float*> starts_;
  Tiling tiling_;
  WinogradScratch scratch_;
  InputPatternTable input_patterns_;
  QuantisedPoints quantised_points_;
  AttentionScratch attention_;
};

// Lends workspaces, and keeps as many as were ever wanted at once.
class WorkspacePool {
 public:
  // Prefers the one that this thread had last, which may still be in its core's cache.
  std::unique_ptr<Workspace> take();
  void give_back(std::unique_ptr<Workspace> workspace);

 private:
  struct Idle {
    std::thread::id last_user;
    std::unique_ptr<Workspace> workspace;
  };

  std::mutex mutex_;
  std::vector<Idle> idle_;
};

}  // namespace keima::cpu
