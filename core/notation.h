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
std::optional<Move> parse_vertex(std::string_view text, Shape shape);

// "B+3.5", "W+12" or "0", from Black's lead.
std::string result_text(float score);

// Such as "is occupied", to follow a move's vertex.
const char* fault_text(Legality legality);

// A diagram with coordinates: X is Black and O is White.
std::string board_text(const Board& board);

}  // namespace keima
