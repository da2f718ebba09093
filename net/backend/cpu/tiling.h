#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace keima::cpu {

// A Winograd tile gives `side` x `side` outputs from a window of inputs one point wider on every
// side.
constexpr size_t window_points(size_t side) { return (side + 2) * (side + 2); }

constexpr int32_t kOffBoard = -1;
constexpr int kSmallestTile = 3;
constexpr int kLargestTile = 5;
constexpr size_t kTileSides = kLargestTile - kSmallestTile + 1;
constexpr size_t kLongestRun = 64;

size_t tile_count(int width, int height, int side);
// For one board, and one pair of an input and an output channel.
size_t product_count(int width, int height, int side);
// The side that takes the least work, for layers of up to this many channels.
int best_tile_side(int width, int height, size_t channels);

// Tiles that go through a convolution together. The last column of a transformed window serves only
// the last column of outputs, so a tile that overhangs the board needs no products there. The same
// goes for rows. The tiles are ordered so that those that need a product are next to each other.
struct TileRun {
  size_t count = 0;
  std::array<uint32_t, kLongestRun> tiles;
  size_t first_full_width = 0;
  size_t end_full_width = 0;
  size_t end_full_height = 0;

  // The first of the tiles that need the products at a point of the window, and their end.
  std::pair<size_t, size_t> needing(size_t point, size_t side) const {
    const size_t window = side + 2;
    const bool in_last_column = point % window == window - 1;
    const size_t end = in_last_column ? end_full_width : count;
    return {in_last_column ? first_full_width : 0,
            point / window == window - 1 ? end_full_height : end};
  }
};

// Where a tile's outputs are.
struct TilePlace {
  uint32_t board;
  uint32_t corner;  // The top left one, as an index into [boards, height, width].
  uint8_t left;
  uint8_t top;
  uint8_t columns;  // Those that are on the board.
  uint8_t rows;
  uint8_t board_width;
};

// Covers boards with Winograd tiles.
class Tiling {
 public:
  void cover(int width, int height, int side, size_t boards);

  size_t side() const { return side_; }
  size_t tiles_per_board() const { return tiles_per_board_; }
  // The tile's inputs, row by row: kOffBoard, or an index into [boards, height, width].
  const int32_t* window(size_t tile) const { return &windows_[tile * window_points(side_)]; }
  TilePlace place(size_t tile) const { return places_[tile]; }
  TileRun run(size_t first, size_t count) const;

 private:
  void add_tile(int board, int left, int top);

  int width_ = 0;
  int height_ = 0;
  int side_ = 0;
  int boards_ = 0;
  size_t tiles_per_board_ = 0;
  std::vector<int32_t> windows_;
  std::vector<TilePlace> places_;
};

}  // namespace keima::cpu
