#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/move.h"
#include "records/sgf/tree.h"

// What the values of properties mean, and how FF[4] spells them.
namespace keima {

// One point, or the points of "aa:cc".
struct SgfRectangle {
  Move top_left;
  Move bottom_right;

  template <typename Visit>
  void for_each(Visit visit) const {
    for (int y = top_left.y(); y <= bottom_right.y(); ++y) {
      for (int x = top_left.x(); x <= bottom_right.x(); ++x) visit(Move::at(x, y));
    }
  }
};

// These give nothing for a point off the board.
std::optional<Move> parse_sgf_move(std::string_view value, Shape shape);
std::optional<SgfRectangle> parse_sgf_rectangle(std::string_view value, Shape shape);
std::optional<Color> parse_sgf_player(std::string_view value);
// Gives nothing for a size that is not supported.
std::optional<Shape> parse_sgf_size(std::string_view value);
// Gives 0 for anything but a number of stones from 2 up.
int parse_sgf_handicap(std::string_view value, Shape shape);

std::string sgf_value(Move move);
std::string sgf_value(SgfRectangle rectangle);
std::string sgf_value(Color player);
std::string sgf_value(Shape shape);

// A move of Coupon Go is a pass to other programs, with CM to say what it was.
void set_move(SgfNode& node, Turn turn, Shape shape);

// "line 3: B[zz] is not on the board", with a long value cut short.
std::string sgf_remark(const SgfProperty& property, std::string_view value, std::string_view words);

}  // namespace keima
