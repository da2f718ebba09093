#include "core/sgf_reader.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "core/sgf_parser.h"

namespace keima {
namespace {

constexpr int64_t kMaxSgfBytes = 64 << 20;
constexpr int kDefaultSize = 19;

[[noreturn]] void refuse(const SgfProperty& property, std::string_view value,
                         std::string_view why) {
  throw Error("line {}: {}[{}] {}", property.line, property.name, value.substr(0, 20), why);
}

// "a:b" gives both parts, and "a" gives it twice.
std::pair<std::string_view, std::string_view> split_pair(std::string_view value) {
  const size_t colon = value.find(':');
  return {trim(value.substr(0, colon)), trim(value.substr(colon + 1))};
}

Shape read_shape(const SgfNode& root) {
  Shape shape{kDefaultSize, kDefaultSize};
  for (const SgfProperty& property : root) {
    const std::string_view value = trim(property.values[0]);
    if (property.name == "GM" && !value.empty() && value != "1")
      refuse(property, value, "is not Go");
    if (property.name != "SZ" || value.empty()) continue;
    const auto [width, height] = split_pair(value);
    shape = {parse_number<int>(width).value_or(0), parse_number<int>(height).value_or(0)};
    if (!shape.is_supported()) {
      refuse(property, value, fmt::format("is no size from {} to {}", kMinSize, kMaxSize));
    }
  }
  return shape;
}

Move read_point(const SgfProperty& property, std::string_view value, Shape shape) {
  const std::string letters = lower_case(value);
  if (letters.size() != 2 || letters[0] < 'a' || letters[0] >= 'a' + shape.width ||
      letters[1] < 'a' || letters[1] >= 'a' + shape.height) {
    refuse(property, value, "is not on the board");
  }
  return Move::at(letters[0] - 'a', letters[1] - 'a');
}

Move read_move(const SgfProperty& property, Shape shape) {
  const std::string value = lower_case(trim(property.values[0]));
  const bool old_pass = value == "tt" && !shape.contains(Move::at(19, 19));
  if (value.empty() || value == "pass" || old_pass) return Move::pass();
  return read_point(property, value, shape);
}

void read_setup(const SgfProperty& property, Color color, SgfGame& game) {
  for (const std::string& value : property.values) {
    if (trim(value).empty()) continue;
    const auto [first_text, last_text] = split_pair(value);
    const Move first = read_point(property, first_text, game.shape);
    const Move last = read_point(property, last_text, game.shape);
    const int left = std::min(first.x(), last.x());
    const int right = std::max(first.x(), last.x());
    const int top = std::min(first.y(), last.y());
    const int bottom = std::max(first.y(), last.y());
    std::erase_if(game.setup, [&](Turn stone) {
      return stone.move.x() >= left && stone.move.x() <= right && stone.move.y() >= top &&
             stone.move.y() <= bottom;
    });
    for (int y = top; y <= bottom && color != Color::empty; ++y) {
      for (int x = left; x <= right; ++x) game.setup.push_back({color, Move::at(x, y)});
    }
  }
}

void read_information(const SgfProperty& property, SgfGame& game) {
  const std::string& name = property.name;
  const auto text = [&] { return one_line(trim(property.values[0])); };
  if (name == "PB") game.black_name = text();
  if (name == "PW") game.white_name = text();
  if (name == "RE") game.result = text();
  if (name == "RO") game.round = text();
  if (name == "HA") game.handicap = parse_number<int>(text()).value_or(0);
  if (name == "PL" && game.moves.empty()) {
    const std::string player = lower_case(text());
    game.first_player = player.starts_with('w') || player == "2" ? Color::white : Color::black;
  }
}

SgfGame read_game(const std::vector<SgfNode>& nodes) {
  SgfGame game{read_shape(nodes.front())};
  for (const SgfNode& node : nodes) {
    for (const SgfProperty& property : node) {
      const std::string& name = property.name;
      if (name == "AB" || name == "AW" || name == "AE") {
        if (!game.moves.empty()) return game;
        read_setup(property,
                   name == "AB"   ? Color::black
                   : name == "AW" ? Color::white
                                  : Color::empty,
                   game);
      } else if (name == "B" || name == "W") {
        const Color player = name == "B" ? Color::black : Color::white;
        game.moves.push_back({{player, read_move(property, game.shape)}});
      } else {
        read_information(property, game);
      }
    }
  }
  return game;
}

}  // namespace

std::vector<SgfGame> parse_sgf(std::string_view bytes) {
  std::vector<SgfGame> games;
  for (const std::vector<SgfNode>& nodes : parse_main_lines(bytes))
    games.push_back(read_game(nodes));
  return games;
}

std::vector<SgfGame> read_sgf(const Path& path) {
  const std::string bytes = read_file(path, kMaxSgfBytes);
  try {
    std::vector<SgfGame> games = parse_sgf(bytes);
    if (games.empty()) throw Error("it holds no SGF game");
    return games;
  } catch (const Error& error) {
    throw Error("{}: {}", path.string(), error.what());
  }
}

}  // namespace keima
