#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace keima::cpu {

// A Winograd tile gives `side` x `side` outputs from a window of inputs one point wider all round.
constexpr size_t window_points(size_t side) { return (side + 2) * (side + 2); }

constexpr int32_t kOffBoard = -1;

// Covers boards with Winograd tiles of whichever side, 3 or 4, takes fewer products.
class Tiling {
 public:
  void cover(int width, int height, size_t boards);

  size_t side() const { return side_; }
  size_t tiles_per_board() const { return tiles_per_board_; }
  // The tile's inputs, row by row: kOffBoard, or an index into [boards, height, width].
  const int32_t* window(size_t tile) const { return &windows_[tile * window_points(side_)]; }

 private:
  void add_window(int board, int left, int top);

  int width_ = 0;
  int height_ = 0;
  int side_ = 0;
  int boards_ = 0;
  size_t tiles_per_board_ = 0;
  std::vector<int32_t> windows_;
};

}  // namespace keima::cpu
