#pragma once

#include <cstdint>

namespace keima {

enum class Color : uint8_t { black, white, empty, edge };

constexpr Color opponent(Color player) {
  return player == Color::black ? Color::white : Color::black;
}

// Turns a figure for Black into one for the player, and back.
constexpr int sign(Color player) { return player == Color::black ? 1 : -1; }

// A point (x from the left, y from the top) or a pass. Game records store its bits.
class Move {
 public:
  enum class Kind : uint8_t { point, pass };

  constexpr Move() = default;
  static constexpr Move at(int x, int y) { return from_bits(static_cast<uint16_t>(y << 5 | x)); }
  static constexpr Move pass() { return {}; }
  static constexpr Move from_bits(uint16_t bits) {
    Move move;
    move.bits_ = bits;
    return move;
  }

  constexpr Kind kind() const { return static_cast<Kind>(bits_ >> 10); }
  constexpr bool is_pass() const { return *this == pass(); }
  constexpr int x() const { return bits_ & 31; }
  constexpr int y() const { return bits_ >> 5 & 31; }
  constexpr uint16_t bits() const { return bits_; }

  constexpr bool operator==(const Move&) const = default;

 private:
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
  constexpr bool is_supported() const {
    return width >= kMinSize && width <= kMaxSize && height >= kMinSize && height <= kMaxSize;
  }
  constexpr bool contains(Move move) const {
    return move.kind() == Move::Kind::point && move.x() < width && move.y() < height;
  }
  // Policies and ownership run row by row from the top left, with the pass last.
  constexpr int index(Move move) const {
    return move.is_pass() ? area() : move.y() * width + move.x();
  }
  constexpr Move move(int index) const {
    return index == area() ? Move::pass() : Move::at(index % width, index / width);
  }

  constexpr bool operator==(const Shape&) const = default;
};

}  // namespace keima
