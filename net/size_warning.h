#pragma once

#include <mutex>
#include <optional>
#include <vector>

#include "core/move.h"
#include "net/model.h"

namespace keima {

// Warns, once for each size, when a network meets a board that it was not trained on.
class SizeWarning {
 public:
  explicit SizeWarning(const Model& model);

  bool suits(Shape shape) const { return !trained_ || shape == trained_; }
  void check(Shape shape);

 private:
  std::optional<Shape> trained_;  // If the network's notes say.
  std::mutex mutex_;
  std::vector<Shape> warned_;
};

}  // namespace keima
