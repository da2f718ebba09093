#include "net/cpu/tiling.h"

#include "net/cpu/layout.h"

namespace keima::cpu {

void Tiling::cover(int width, int height, size_t boards) {
  if (width != width_ || height != height_) {
    const auto tiles = [&](int side) { return divide_up(width, side) * divide_up(height, side); };
    width_ = width;
    height_ = height;
    side_ = tiles(3) * window_points(3) <= tiles(4) * window_points(4) ? 3 : 4;
    tiles_per_board_ = tiles(side_);
    boards_ = 0;
    windows_.clear();
  }
  for (; boards_ < boards; ++boards_) {
    for (int top = 0; top < height; top += side_) {
      for (int left = 0; left < width; left += side_) add_window(boards_, left, top);
    }
  }
}

void Tiling::add_window(int board, int left, int top) {
  for (int y = top - 1; y <= top + side_; ++y) {
    for (int x = left - 1; x <= left + side_; ++x) {
      const bool on_board = x >= 0 && x < width_ && y >= 0 && y < height_;
      windows_.push_back(on_board ? (board * height_ + y) * width_ + x : kOffBoard);
    }
  }
}

}  // namespace keima::cpu
