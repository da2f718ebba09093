#include "core/sgf_writer.h"

#include <fmt/format.h>

#include "base/build_info.h"

namespace keima {
namespace {

std::string property(std::string_view name, std::string_view value) {
  if (value.empty()) return "";
  std::string text = fmt::format("{}[", name);
  for (const char c : value) {
    if (c == ']' || c == '\\') text += '\\';
    text += c;
  }
  return text + "]";
}

std::string point(Move move) {
  if (move.is_pass()) return "[]";
  return fmt::format("[{:c}{:c}]", 'a' + move.x(), 'a' + move.y());
}

std::string setup_property(std::string_view name, const std::vector<Turn>& setup, Color player) {
  std::string points;
  for (const Turn& stone : setup) {
    if (stone.player == player) points += point(stone.move);
  }
  return points.empty() ? "" : fmt::format("{}{}", name, points);
}

}  // namespace

std::string sgf_text(const SgfGame& game) {
  const auto [width, height] = game.shape;
  const std::string size =
      width == height ? fmt::format("{}", width) : fmt::format("{}:{}", width, height);
  std::string text =
      fmt::format("(;FF[4]GM[1]CA[UTF-8]AP[Keima:{}]SZ[{}]KM[{}]", version(), size, game.komi);
  text += property("RU", game.rules) + property("PB", game.black_name) +
          property("PW", game.white_name) + property("RE", game.result) +
          setup_property("AB", game.setup, Color::black) +
          setup_property("AW", game.setup, Color::white);
  if (game.handicap > 0) text += fmt::format("HA[{}]", game.handicap);
  if (game.first_player) text += game.first_player == Color::black ? "PL[B]" : "PL[W]";
  text += property("DT", game.date) + property("RO", game.round) + property("TM", game.time_limit) +
          property("OT", game.overtime) + property("GC", game.comment);
  for (const SgfGame::Node& node : game.moves) {
    const char color = node.turn.player == Color::black ? 'B' : 'W';
    text += fmt::format("\n;{}{}{}", color, point(node.turn.move), property("C", node.comment));
    if (node.seconds_left) text += fmt::format("{}L[{:.2f}]", color, *node.seconds_left);
  }
  return text + ")\n";
}

}  // namespace keima
