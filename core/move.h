#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace keima {

enum class Color : uint8_t { black, white, empty, edge };

constexpr Color opponent(Color player) {
  return player == Color::black ? Color::white : Color::black;
}

// Turns a figure for Black into one for the player, and back.
constexpr int sign(Color player) { return player == Color::black ? 1 : -1; }

// A point (x from the left, y from the top) or a pass, or a move of Coupon Go. Game records
// store its bits.
class Move {
 public:
  enum class Kind : uint8_t { point, pass, coupon, prisoner, bid = 32 };
  // Bids are from -1 up, in so many steps to a point, which suits halves and thirds.
  static constexpr int kBidSteps = 384;

  constexpr Move() = default;
  static constexpr Move at(int x, int y) { return from_bits(static_cast<uint16_t>(y << 5 | x)); }
  static constexpr Move pass() { return {}; }
  static constexpr Move coupon() { return of_kind(Kind::coupon); }
  // Hands one back.
  static constexpr Move prisoner() { return of_kind(Kind::prisoner); }
  static Move bid(double points) {
    return from_bits(of_kind(Kind::bid).bits_ + std::lround((points + 1) * kBidSteps));
  }
  static constexpr Move from_bits(uint16_t bits) {
    Move move;
    move.bits_ = bits;
    return move;
  }

  constexpr Kind kind() const { return static_cast<Kind>(std::min(bits_ >> 10, 32)); }
  constexpr bool is_point() const { return bits_ < 1 << 10; }
  constexpr double bid_value() const { return ((bits_ & 0x7fff) - kBidSteps) / double{kBidSteps}; }
  constexpr bool is_pass() const { return *this == pass(); }
  constexpr int x() const { return bits_ & 31; }
  constexpr int y() const { return bits_ >> 5 & 31; }
  constexpr uint16_t bits() const { return bits_; }

  constexpr bool operator==(const Move&) const = default;

 private:
  static constexpr Move of_kind(Kind kind) { return from_bits(static_cast<int>(kind) << 10); }

  uint16_t bits_ = static_cast<int>(Kind::pass) << 10;
};

struct Turn {
  Color player = Color::black;
  Move move;

  bool operator==(const Turn&) const = default;
};

constexpr int kMinSize = 2;
constexpr int kMaxSize = 25;

struct Shape {
  int width = 0;
  int height = 0;

  constexpr int area() const { return width * height; }
  constexpr int shorter_side() const { return width < height ? width : height; }
  constexpr int longer_side() const { return width < height ? height : width; }
  constexpr bool is_supported() const {
    return width >= kMinSize && width <= kMaxSize && height >= kMinSize && height <= kMaxSize;
  }
  constexpr bool contains(Move move) const {
    return move.is_point() && move.x() < width && move.y() < height;
  }
  // Policies and ownership run row by row from the top left, with the pass last. A coupon takes
  // its place.
  constexpr int index(Move move) const {
    return move.is_point() ? move.y() * width + move.x() : area();
  }
  constexpr Move move(int index) const {
    return index == area() ? Move::pass() : Move::at(index % width, index / width);
  }

  constexpr bool operator==(const Shape&) const = default;
};

}  // namespace keima
