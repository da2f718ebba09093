#include "core/notation.h"

#include <fmt/format.h>

#include <cctype>
#include <cmath>
#include <numeric>

#include "base/text.h"
#include "core/variants/coupons.h"

namespace keima {
namespace {

constexpr std::string_view kColumns = "ABCDEFGHJKLMNOPQRSTUVWXYZ";
constexpr std::string_view kBidPrefix = "bid:";

std::string word_for(Move move) {
  if (move.is_pass()) return "pass";
  if (move.kind() != Move::Kind::bid) return move == Move::coupon() ? "coupon" : "prisoner";
  const int64_t steps = std::lround(move.bid_value() * Move::kBidSteps);
  const int64_t common = std::gcd(steps, Move::kBidSteps);
  if (common == Move::kBidSteps) return fmt::format("{}{}", kBidPrefix, steps / common);
  return fmt::format("{}{}/{}", kBidPrefix, steps / common, Move::kBidSteps / common);
}

}  // namespace

std::string vertex_text(Move move, Shape shape) {
  if (!move.is_point()) return word_for(move);
  return fmt::format("{}{}", kColumns[move.x()], shape.height - move.y());
}

std::vector<std::string> vertex_list(std::span<const Move> moves, Shape shape) {
  std::vector<std::string> vertices;
  vertices.reserve(moves.size());
  for (const Move move : moves) vertices.push_back(vertex_text(move, shape));
  return vertices;
}

std::string shape_text(Shape shape) { return fmt::format("{}x{}", shape.width, shape.height); }

std::string size_text(Shape shape) {
  return shape.width == shape.height ? std::to_string(shape.width) : shape_text(shape);
}

std::optional<Shape> parse_shape(std::string_view text) {
  const auto side = [](std::string_view word) {
    const double number = parse_number<double>(word).value_or(0);
    return std::abs(number) <= kMaxSize && std::floor(number) == number ? static_cast<int>(number)
                                                                        : 0;
  };
  const size_t cross = text.find_first_of("xX");
  const int width = side(text.substr(0, cross));
  const Shape shape = {width,
                       cross == std::string_view::npos ? width : side(text.substr(cross + 1))};
  return shape.is_supported() ? std::optional(shape) : std::nullopt;
}

std::optional<Move> parse_vertex(std::string_view text, Shape shape) {
  if (lower_case(text) == "pass") return Move::pass();
  if (text.size() < 2 || text[1] == '+') return std::nullopt;
  const size_t x = kColumns.find(static_cast<char>(std::toupper(static_cast<uint8_t>(text[0]))));
  const int row = parse_number<int>(text.substr(1)).value_or(0);
  if (x >= shape.width || row < 1 || row > shape.height) return std::nullopt;
  return Move::at(static_cast<int>(x), shape.height - row);
}

std::optional<Move> parse_coupon_move(std::string_view text) {
  const std::string word = lower_case(text);
  if (word == "coupon") return Move::coupon();
  if (word == "prisoner") return Move::prisoner();
  if (!word.starts_with(kBidPrefix)) return std::nullopt;
  const std::string value = word.substr(kBidPrefix.size());
  const size_t slash = value.find('/');
  const double divisor =
      slash == std::string::npos ? 1 : parse_number<double>(value.substr(slash + 1)).value_or(NAN);
  const double points = parse_number<double>(value.substr(0, slash)).value_or(NAN) / divisor;
  return points >= -1 && points <= kMaxCoupon ? std::optional(Move::bid(points)) : std::nullopt;
}

std::optional<Move> parse_any_move(std::string_view text, Shape shape) {
  const std::optional<Move> move = parse_vertex(text, shape);
  return move ? move : parse_coupon_move(text);
}

std::string result_text(float score) {
  if (score == 0) return "0";
  return fmt::format("{}+{:g}", score > 0 ? 'B' : 'W', std::abs(score));
}

const char* fault_text(Legality legality) {
  // In the order of Legality.
  constexpr std::array kFaults = {"is legal",
                                  "is off the board",
                                  "is occupied",
                                  "is suicide",
                                  "retakes a ko",
                                  "repeats a position",
                                  "is not allowed at this point of the game"};
  return kFaults[static_cast<int>(legality)];
}

std::string board_text(const Board& board) {
  const Shape shape = board.shape();
  std::string letters = "  ";
  for (int x = 0; x < shape.width; ++x) letters += fmt::format(" {}", kColumns[x]);
  std::string text = letters + "\n";
  for (int y = 0; y < shape.height; ++y) {
    text += fmt::format("{:2}", shape.height - y);
    for (int x = 0; x < shape.width; ++x) {
      text += fmt::format(" {}", "XO."[static_cast<int>(board.at(Move::at(x, y)))]);
    }
    text += fmt::format(" {}\n", shape.height - y);
  }
  return text + letters;
}

}  // namespace keima
