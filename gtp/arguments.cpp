#include "gtp/arguments.h"

#include <fmt/ranges.h>

#include <cmath>

#include "base/error.h"
#include "base/text.h"
#include "core/notation.h"

namespace keima {

std::optional<Color> color_named(std::string_view word) {
  const std::string color = lower_case(word);
  if (color == "b" || color == "black") return Color::black;
  if (color == "w" || color == "white") return Color::white;
  return std::nullopt;
}

Color parse_color(const std::string& word) {
  if (const std::optional<Color> color = color_named(word)) return *color;
  throw Error("syntax error: '{}' is no colour", word);
}

int parse_integer(const std::string& word) {
  if (const std::optional<int> number = parse_number<int>(word)) return *number;
  throw Error("syntax error: '{}' is no whole number", word);
}

double parse_real(const std::string& word) {
  const std::optional<double> number = parse_number<double>(word);
  if (!number || !std::isfinite(*number)) throw Error("syntax error: '{}' is no number", word);
  return *number;
}

bool parse_switch(const std::string& word) {
  const std::string value = lower_case(word);
  if (value != "true" && value != "false")
    throw Error("syntax error: '{}' is neither true nor false", word);
  return value == "true";
}

std::optional<Move> parse_move(const std::string& word, Shape shape) {
  if (!parse_vertex(word, {kMaxSize, kMaxSize}))
    throw Error("syntax error: '{}' is no vertex", word);
  return parse_vertex(word, shape);
}

std::string joined(Arguments words) { return fmt::to_string(fmt::join(words, " ")); }

std::string vertices_text(std::span<const Move> moves, Shape shape) {
  return joined(vertex_list(moves, shape));
}

}  // namespace keima
