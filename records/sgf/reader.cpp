#include "records/sgf/reader.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "base/error.h"
#include "base/os/file_search.h"
#include "base/text.h"
#include "core/handicap.h"
#include "core/notation.h"
#include "core/rules_text.h"
#include "records/archive.h"
#include "records/record_files.h"
#include "records/sgf/komi.h"
#include "records/sgf/values.h"

namespace keima {
namespace {

// To check a move for superko takes time in proportion to its number. A pass is free.
constexpr size_t kMaxMoves = 20'000;
// Moves and set-up stones in all the games that are held at once.
constexpr size_t kMaxHeldTurns = 10'000'000;
constexpr int kDefaultSize = 19;

[[noreturn]] void refuse(const SgfProperty& property, std::string_view value,
                         std::string_view why) {
  throw Error("{}", sgf_remark(property, value, why));
}

// Facts about the game belong in the root, but are not always there.
const SgfProperty* find_fact(const SgfTree& tree, std::string_view name) {
  for (const SgfNode* node = &tree.root();; node = &tree.nodes[node->children.front()]) {
    const SgfProperty* property = node->find(name);
    if (property != nullptr && !trim(property->value()).empty()) return property;
    if (node->children.empty()) return nullptr;
  }
}

std::string joined_text(const SgfProperty* property) {
  return property == nullptr ? "" : fmt::to_string(fmt::join(property->values, "\n"));
}

std::optional<Rules> known_rules(std::string_view text) {
  try {
    return parse_rules(text);
  } catch (const Error&) {
    return std::nullopt;
  }
}

// From the start of a value that cannot be read whole: "Japanese (1989)", "中国规则", or KataGo's
// short form with a field that is newer than Keima.
std::optional<Rules> likely_rules(std::string_view text) {
  constexpr std::string_view kLowerCase = "abcdefghijklmnopqrstuvwxyz";
  constexpr size_t kMaxShortForm = 200;
  constexpr std::array<std::pair<std::string_view, std::string_view>, 8> kCountries = {
      {{"日本", "japanese"},
       {"일본", "japanese"},
       {"韩国", "korean"},
       {"韓国", "korean"},
       {"한국", "korean"},
       {"中国", "chinese"},
       {"中國", "chinese"},
       {"중국", "chinese"}}};
  text = trim(text).substr(0, kMaxShortForm);
  for (const auto& [country, name] : kCountries) {
    if (text.starts_with(country)) return rules_named(name);
  }
  while (text.starts_with("ko") && text.find("score") != std::string_view::npos) {
    if (const std::optional<Rules> rules = known_rules(text)) return rules;
    text = text.substr(0, text.find_last_not_of(kLowerCase, text.find_last_of(kLowerCase)) + 1);
  }
  const std::string_view first_word = text.substr(0, text.find_first_of(" (,:"));
  // A short alias, such as "ko", may be any word.
  return first_word.size() > 2 ? known_rules(first_word) : std::nullopt;
}

void read_rules(const SgfProperty& property, SgfGame& game) {
  const std::optional<Rules> exact = known_rules(property.value());
  const std::optional<Rules> rules = exact ? exact : likely_rules(property.value());
  if (rules) game.rules = rules_text(*rules);
  if (exact) return;
  game.warnings.push_back(sgf_remark(property, property.value(),
                                     rules ? "is read as " + game.rules : "names no known rules"));
}

void read_facts(const SgfTree& tree, SgfGame& game) {
  const auto text = [&](std::string_view name) {
    const SgfProperty* property = find_fact(tree, name);
    return property == nullptr ? "" : std::string(trim(one_line(property->value())));
  };
  game.black_name = text("PB");
  game.white_name = text("PW");
  game.result = text("RE");
  game.date = text("DT");
  game.round = text("RO");
  game.time_limit = text("TM");
  game.overtime = text("OT");
  game.comment = joined_text(find_fact(tree, "GC"));
  if (const SgfProperty* handicap = find_fact(tree, "HA")) {
    game.handicap = parse_sgf_handicap(handicap->value(), game.shape);
  }
  if (const SgfProperty* coupons = tree.root().find("CU")) {
    try {
      game.coupons = parse_coupon_rules(coupons->value());
    } catch (const Error&) {
      game.warnings.push_back(sgf_remark(*coupons, coupons->value(), "names no coupons"));
    }
  }
  if (const SgfProperty* rules = find_fact(tree, "RU")) read_rules(*rules, game);
}

void check_length(const SgfProperty& property, const SgfGame& game) {
  if (game.moves.size() < kMaxMoves) return;
  throw Error("line {}: the limit is {} moves in a main line", property.line, kMaxMoves);
}

// They wait in `final_edits` for a move to claim them.
void read_edits(const SgfProperty* property, Color color, SgfGame& game) {
  if (property == nullptr) return;
  check_length(*property, game);
  std::vector<Turn>& edits = game.final_edits;
  for (const std::string& value : property->values) {
    if (trim(value).empty()) continue;
    const std::optional<SgfRectangle> points = parse_sgf_rectangle(value, game.shape);
    if (!points) refuse(*property, value, "is not on the board");
    points->for_each([&](Move point) { edits.push_back({color, point}); });
    if (std::ssize(edits) > 2 * game.shape.area()) edits = net_edits(edits);
  }
}

void read_move(const SgfNode& node, const SgfProperty& property, SgfGame& game) {
  std::optional<Move> move = parse_sgf_move(property.value(), game.shape);
  if (!move) refuse(property, property.value(), "is not on the board");
  if (const SgfProperty* meant = node.find("CM"); meant != nullptr && game.coupons.in_use()) {
    move = parse_coupon_move(trim(meant->value()));
    if (!move) refuse(*meant, meant->value(), "is no move of Coupon Go");
  }
  if (!move->is_pass()) check_length(property, game);
  const bool is_black = property.name == "B";
  SgfGame::Node played{{is_black ? Color::black : Color::white, *move},
                       joined_text(node.find("C"))};
  if (const SgfProperty* clock = node.find(is_black ? "BL" : "WL")) {
    const std::optional<double> seconds = parse_number<double>(trim(clock->value()));
    if (seconds && std::isfinite(*seconds)) played.seconds_left = seconds;
  }
  played.edits = net_edits(std::exchange(game.final_edits, {}));
  game.final_player.reset();
  game.moves.push_back(std::move(played));
  game.move_lines.push_back(property.line);
}

void read_node(const SgfNode& node, const SgfNode& root, SgfGame& game) {
  if (const SgfProperty* komi = find_komi(node); komi != nullptr && !game.states_komi) {
    const std::optional<float> points = read_komi(*komi, root, &game.warnings);
    game.states_komi = points.has_value();
    game.komi = points.value_or(0);
  }
  read_edits(node.find("AB"), Color::black, game);
  read_edits(node.find("AW"), Color::white, game);
  read_edits(node.find("AE"), Color::empty, game);
  if (const SgfProperty* player = node.find("PL")) {
    (game.moves.empty() ? game.first_player : game.final_player) =
        parse_sgf_player(player->value());
  }
  if (const SgfProperty* move = node.move()) read_move(node, *move, game);
}

SgfGame read_as_written(const SgfTree& tree) {
  SgfGame game{.shape = read_shape(tree), .states_komi = false, .warnings = tree.warnings};
  read_facts(tree, game);
  for (const int index : tree.main_line()) read_node(tree.nodes[index], tree.root(), game);
  game.final_edits = net_edits(game.final_edits);
  game.setup = std::exchange(game.moves.empty() ? game.final_edits : game.moves.front().edits, {});
  std::erase_if(game.setup, [](Turn edit) { return edit.player == Color::empty; });
  return game;
}

// Where Black moves first, the handicap stones are among the moves.
bool lacks_handicap_stones(const SgfGame& game) {
  return game.handicap > 0 && game.setup.empty() && !game.moves.empty() &&
         game.moves.front().turn.player == Color::white;
}

SgfTreeVisitor collect_into(std::vector<SgfGame>& games) {
  return [&games, turns = size_t{0}](const SgfTree& tree) mutable {
    const SgfGame& game = games.emplace_back(read_main_line(tree));
    if (games.size() > kMaxSgfGames) throw Error("the limit is {} games in a file", kMaxSgfGames);
    turns += game.setup.size() + game.final_edits.size();
    for (const SgfGame::Node& node : game.moves) turns += 1 + node.edits.size();
    if (turns > kMaxHeldTurns) {
      throw Error("game {}: the limit is {} moves and stones in a file", games.size(),
                  kMaxHeldTurns);
    }
  };
}

}  // namespace

Shape read_shape(const SgfTree& tree) {
  if (const SgfProperty* kind = find_fact(tree, "GM")) {
    if (parse_number<int>(trim(kind->value())) != 1) refuse(*kind, kind->value(), "is not Go");
  }
  const SgfProperty* size = find_fact(tree, "SZ");
  if (size == nullptr) return {kDefaultSize, kDefaultSize};
  if (const std::optional<Shape> shape = parse_sgf_size(size->value())) return *shape;
  refuse(*size, size->value(), fmt::format("is no size from {} to {}", kMinSize, kMaxSize));
}

SgfGame read_main_line(const SgfTree& tree) {
  SgfGame game = read_as_written(tree);
  if (!lacks_handicap_stones(game)) return game;
  game.setup = implied_handicap(tree);
  game.warnings.push_back(
      fmt::format("HA[{}] comes with no handicap stones; {}", game.handicap,
                  game.setup.empty() ? "it is ignored" : "they are put on the fixed points"));
  if (game.setup.empty()) game.handicap = 0;
  return game;
}

std::vector<Turn> implied_handicap(const SgfTree& tree) {
  if (find_fact(tree, "HA") == nullptr) return {};
  for (const int index : tree.main_line()) {
    const SgfNode& node = tree.nodes[index];
    if (node.find("AE") != nullptr || node.find("B") != nullptr) return {};
    if (node.move() != nullptr) break;
  }
  try {
    SgfGame game = read_as_written(tree);
    if (!lacks_handicap_stones(game) || !has_fixed_handicap(game.shape, game.handicap)) return {};
    for (const Move point : fixed_handicap(game.shape.width, game.handicap))
      game.setup.push_back({Color::black, point});
    replay_as_recorded(game, rules_of(game));
    return game.setup;
  } catch (const Error&) {
    return {};
  }
}

bool has_unknown_rules(const SgfTree& tree) {
  const SgfProperty* rules = find_fact(tree, "RU");
  return rules != nullptr && !known_rules(rules->value()) && !likely_rules(rules->value());
}

std::vector<SgfGame> parse_sgf(std::string_view bytes) {
  std::vector<SgfGame> games;
  parse_sgf_trees(bytes, collect_into(games));
  return games;
}

void read_sgf_trees(const Path& path, const SgfTreeVisitor& visit) {
  for_each_record_file(path, [&](const RecordFile& file) { read_sgf_trees(file, visit); });
}

std::vector<SgfGame> read_sgf(const Path& path) {
  std::vector<SgfGame> games;
  read_sgf_trees(path, collect_into(games));
  return games;
}

std::vector<Path> list_record_files(const Path& root) {
  return find_files(root, [](const Path& file) {
    const bool is_archive = lower_case(file.extension().string()) == ".zip";
    return is_archive ? may_hold_records(file) : has_record_name(file);
  });
}

}  // namespace keima
