#include "net/cpu/tiling.h"

#include "net/cpu/layout.h"

namespace keima::cpu {
namespace {

// The largest tile has dearer transforms, and more filters for each board to fetch.
constexpr size_t kChannelsForLargestTile = 64;
constexpr size_t kCountForLargestTile = 9;

size_t products_along(int length, int side) {
  return divide_up(length, side) * (side + 2) - (length % side == 0 ? 0 : 1);
}

}  // namespace

size_t tile_count(int width, int height, int side) {
  return divide_up(width, side) * divide_up(height, side);
}

int best_tile_side(int width, int height, size_t channels) {
  const auto products = [&](int side) {
    return products_along(width, side) * products_along(height, side);
  };
  const int side = products(3) <= products(4) ? 3 : 4;
  const bool is_large = channels >= kChannelsForLargestTile &&
                        tile_count(width, height, kLargestTile) >= kCountForLargestTile;
  return is_large && products(kLargestTile) < products(side) ? kLargestTile : side;
}

void Tiling::cover(int width, int height, int side, size_t boards) {
  if (width != width_ || height != height_ || side != side_) {
    width_ = width;
    height_ = height;
    side_ = side;
    tiles_per_board_ = tile_count(width, height, side);
    boards_ = 0;
    windows_.clear();
    overhangs_.clear();
  }
  for (; boards_ < boards; ++boards_) {
    for (int top = 0; top < height; top += side_) {
      for (int left = 0; left < width; left += side_) add_tile(boards_, left, top);
    }
  }
}

void Tiling::add_tile(int board, int left, int top) {
  for (int y = top - 1; y <= top + side_; ++y) {
    for (int x = left - 1; x <= left + side_; ++x) {
      const bool on_board = x >= 0 && x < width_ && y >= 0 && y < height_;
      windows_.push_back(on_board ? (board * height_ + y) * width_ + x : kOffBoard);
    }
  }
  const bool right = left + side_ > width_;
  if (top + side_ > height_) {
    overhangs_.push_back(right ? Overhang::both : Overhang::bottom);
  } else {
    overhangs_.push_back(right ? Overhang::right : Overhang::none);
  }
}

TileRun Tiling::run(size_t first, size_t count) const {
  TileRun run;
  const auto take = [&](Overhang overhang) {
    for (size_t tile = first; tile < first + count; ++tile) {
      if (overhangs_[tile] == overhang) run.tiles[run.count++] = tile;
    }
    return run.count;
  };
  run.first_full_width = take(Overhang::right);
  run.end_full_height = take(Overhang::none);
  run.end_full_width = take(Overhang::bottom);
  take(Overhang::both);
  return run;
}

}  // namespace keima::cpu
