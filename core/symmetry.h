#pragma once

#include <utility>

#include "core/move.h"

namespace keima {

// The symmetries that keep a board's shape: 8 for a square, 4 for a rectangle.
constexpr int symmetry_count(Shape shape) { return shape.width == shape.height ? 8 : 4; }

// Maps a point to its image's index. Symmetry 0 is the identity.
class Symmetry {
 public:
  // `row_length` is that of the image, which may lie in the corner of a larger board.
  constexpr Symmetry(int number, Shape shape, int row_length) : step_y_(row_length) {
    if ((number & 4) != 0) std::swap(step_x_, step_y_);
    if ((number & 1) != 0) {
      origin_ += (shape.width - 1) * step_x_;
      step_x_ = -step_x_;
    }
    if ((number & 2) != 0) {
      origin_ += (shape.height - 1) * step_y_;
      step_y_ = -step_y_;
    }
  }
  constexpr Symmetry(int number, Shape shape) : Symmetry(number, shape, shape.width) {}

  constexpr int index(int x, int y) const { return origin_ + x * step_x_ + y * step_y_; }

 private:
  int origin_ = 0;
  int step_x_ = 1;
  int step_y_;
};

// Calls visit(index, image's index) for every point.
template <typename Visit>
void for_each_image(Shape shape, Symmetry symmetry, Visit visit) {
  for (int y = 0, index = 0; y < shape.height; ++y) {
    for (int x = 0; x < shape.width; ++x) visit(index++, symmetry.index(x, y));
  }
}

}  // namespace keima
