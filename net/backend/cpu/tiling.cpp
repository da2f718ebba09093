#include "net/backend/cpu/tiling.h"

#include <algorithm>

#include "net/backend/cpu/layout.h"

namespace keima::cpu {
namespace {

// The largest tile has dearer transforms, and more filters for each board to fetch.
constexpr size_t kChannelsForLargestTile = 64;
constexpr size_t kCountForLargestTile = 9;

}  // namespace

size_t tile_count(int width, int height, int side) {
  return divide_up(width, side) * divide_up(height, side);
}

size_t product_count(int width, int height, int side) {
  const auto along = [&](int length) {
    return divide_up(length, side) * (side + 2) - (length % side == 0 ? 0 : 1);
  };
  return along(width) * along(height);
}

int best_tile_side(int width, int height, size_t channels) {
  const auto products = [&](int side) { return product_count(width, height, side); };
  const bool is_wide = channels > kMostIntegerChannels;
  const int side = !is_wide && products(3) <= products(4) ? 3 : 4;
  const bool is_large =
      is_wide || (channels >= kChannelsForLargestTile &&
                  tile_count(width, height, kLargestTile) >= kCountForLargestTile);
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
    places_.clear();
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
  const auto small = [](int number) { return static_cast<uint8_t>(number); };
  places_.push_back({static_cast<uint32_t>(board),
                     static_cast<uint32_t>((board * height_ + top) * width_ + left), small(left),
                     small(top), small(std::min(side_, width_ - left)),
                     small(std::min(side_, height_ - top)), small(width_)});
}

TileRun Tiling::run(size_t first, size_t count) const {
  TileRun run;
  const auto take = [&](bool full_width, bool full_height) {
    for (size_t tile = first; tile < first + count && run.count < count; ++tile) {
      const TilePlace& place = places_[tile];
      if ((place.columns == side_) == full_width && (place.rows == side_) == full_height)
        run.tiles[run.count++] = tile;
    }
    return run.count;
  };
  run.first_full_width = take(false, true);
  run.end_full_height = take(true, true);
  run.end_full_width = take(true, false);
  take(false, false);
  return run;
}

}  // namespace keima::cpu
