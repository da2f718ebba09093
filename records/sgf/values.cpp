#include "records/sgf/values.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "base/text.h"
#include "core/notation.h"

namespace keima {
namespace {

constexpr size_t kMaxQuotedBytes = 30;

// Mail programs break lines anywhere.
std::string squeezed(std::string_view value) {
  std::string text = lower_case(value);
  std::erase_if(text, [](unsigned char c) { return std::isspace(c) != 0; });
  return text;
}

// "a:b" gives both parts, and "a" gives it twice.
std::pair<std::string_view, std::string_view> split_pair(std::string_view value) {
  const size_t colon = value.find(':');
  return {value.substr(0, colon), value.substr(colon + 1)};
}

std::optional<Move> parse_point(std::string_view letters, Shape shape) {
  if (letters.size() != 2 || letters[0] < 'a' || letters[0] >= 'a' + shape.width ||
      letters[1] < 'a' || letters[1] >= 'a' + shape.height) {
    return std::nullopt;
  }
  return Move::at(letters[0] - 'a', letters[1] - 'a');
}

}  // namespace

std::optional<Move> parse_sgf_move(std::string_view value, Shape shape) {
  const std::string text = squeezed(value);
  if (const std::optional<Move> point = parse_point(text, shape)) return point;
  if (text.empty() || text == "tt" || text == "pass") return Move::pass();
  return std::nullopt;
}

std::optional<SgfRectangle> parse_sgf_rectangle(std::string_view value, Shape shape) {
  const std::string text = squeezed(value);
  const auto [first, second] = split_pair(text);
  const std::optional<Move> a = parse_point(first, shape);
  const std::optional<Move> b = parse_point(second, shape);
  if (!a || !b) return std::nullopt;
  return SgfRectangle{Move::at(std::min(a->x(), b->x()), std::min(a->y(), b->y())),
                      Move::at(std::max(a->x(), b->x()), std::max(a->y(), b->y()))};
}

std::optional<Color> parse_sgf_player(std::string_view value) {
  const std::string text = squeezed(value);
  if (text.starts_with('b') || text == "1") return Color::black;
  if (text.starts_with('w') || text == "2") return Color::white;
  return std::nullopt;
}

std::optional<Shape> parse_sgf_size(std::string_view value) {
  std::string text = squeezed(value);
  std::ranges::replace(text, 'x', ':');
  const auto [width, height] = split_pair(text);
  const Shape shape{parse_number<int>(width).value_or(0), parse_number<int>(height).value_or(0)};
  return shape.is_supported() ? std::optional(shape) : std::nullopt;
}

int parse_sgf_handicap(std::string_view value, Shape shape) {
  const int stones = parse_number<int>(trim(value)).value_or(0);
  return stones >= 2 && stones < shape.area() ? stones : 0;
}

std::string sgf_value(Move move) {
  if (!move.is_point()) return "";
  return {static_cast<char>('a' + move.x()), static_cast<char>('a' + move.y())};
}

std::string sgf_value(SgfRectangle rectangle) {
  if (rectangle.top_left == rectangle.bottom_right) return sgf_value(rectangle.top_left);
  return fmt::format("{}:{}", sgf_value(rectangle.top_left), sgf_value(rectangle.bottom_right));
}

std::string sgf_value(Color player) { return player == Color::black ? "B" : "W"; }

std::string sgf_value(Shape shape) {
  if (shape.width == shape.height) return fmt::to_string(shape.width);
  return fmt::format("{}:{}", shape.width, shape.height);
}

void set_move(SgfNode& node, Turn turn, Shape shape) {
  node.set(sgf_value(turn.player), sgf_value(turn.move));
  if (!turn.move.is_point() && !turn.move.is_pass()) node.set("CM", vertex_text(turn.move, shape));
}

std::string sgf_remark(const SgfProperty& property, std::string_view value,
                       std::string_view words) {
  const std::string place = property.line > 0 ? fmt::format("line {}: ", property.line) : "";
  return fmt::format("{}{}[{}] {}", place, property.name,
                     one_line(to_utf8(value.substr(0, kMaxQuotedBytes))), words);
}

}  // namespace keima
