#pragma once

#include <algorithm>
#include <mutex>
#include <vector>

#include "core/move.h"
#include "net/graph/model.h"

namespace keima {

// Warns, once for each size, when a network meets a board outside the range of its training.
class SizeWarning {
 public:
  explicit SizeWarning(const Model& model);

  bool suits(Shape shape) const {
    return std::min(shape.width, shape.height) >= smallest_ &&
           std::max(shape.width, shape.height) <= largest_;
  }
  bool is_usual(Shape shape) const {
    return suits(shape) && std::max(shape.width, shape.height) <= main_size_;
  }
  void check(Shape shape);

 private:
  int smallest_ = kMinSize;
  int main_size_ = kMaxSize;
  int largest_ = kMaxSize;
  std::mutex mutex_;
  std::vector<Shape> warned_;
};

}  // namespace keima
