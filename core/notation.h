#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/position.h"

namespace keima {

// GTP's vertices: "D4" or "pass". Parsing ignores case, and gives nothing for a point off the
// board.
std::string vertex_text(Move move, Shape shape);
std::vector<std::string> vertex_list(std::span<const Move> moves, Shape shape);
// Such as "19x19", with the width first.
std::string shape_text(Shape shape);
// "9" for a square, and otherwise the same.
std::string size_text(Shape shape);
// Reads either form. Nothing for a board that is not supported.
std::optional<Shape> parse_shape(std::string_view text);
std::optional<Move> parse_vertex(std::string_view text, Shape shape);

// "coupon", "prisoner", or a bid such as "bid:2.5" or "bid:7/8", which vertex_text also writes.
std::optional<Move> parse_coupon_move(std::string_view text);
std::optional<Move> parse_any_move(std::string_view text, Shape shape);

// "B+3.5", "W+12" or "0", from Black's lead.
std::string result_text(float score);

// Such as "is occupied", to follow a move's vertex.
const char* fault_text(Legality legality);

// A diagram with coordinates: X is Black and O is White.
std::string board_text(const Board& board);

}  // namespace keima
