#pragma once

#include <optional>
#include <span>
#include <string>

#include "core/move.h"

// The words of GTP commands and replies. Each parser throws an Error that names the word.
namespace keima {

using Arguments = std::span<const std::string>;

std::optional<Color> color_named(std::string_view word);
Color parse_color(const std::string& word);
int parse_integer(const std::string& word);
// A finite number.
double parse_real(const std::string& word);
bool parse_switch(const std::string& word);
// Nothing for a vertex that is off this board.
std::optional<Move> parse_move(const std::string& word, Shape shape);
std::string joined(Arguments words);

std::string vertices_text(std::span<const Move> moves, Shape shape);

}  // namespace keima
