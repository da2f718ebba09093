#include <fmt/chrono.h>

#include <algorithm>

#include "base/text.h"
#include "core/handicap.h"
#include "core/notation.h"
#include "core/rules_text.h"
#include "core/scoring.h"
#include "core/variants/coupons.h"
#include "records/sgf/values.h"
#include "records/sgf/writer.h"
#include "variants/exact_endgames.h"
#include "web/line_clock.h"
#include "web/record_json.h"
#include "web/routes/routes.h"

namespace keima {
namespace {

using Json = nlohmann::json;

constexpr int kMaxHandicap = 9;

std::string why_illegal(const Position& position, Move move) {
  const Legality legality = position.legality(move);
  if (legality == Legality::against_variant && coupons_of(position).is_bidding())
    return fmt::format("each player must now bid, from {} to less than {:g}",
                       coupons_of(position).terminal_value(), coupons_of(position).top());
  const char* more = legality == Legality::suicide   ? ": the stone would have no liberty"
                     : legality == Legality::ko      ? ": play elsewhere first"
                     : legality == Legality::superko ? ", which these rules forbid"
                                                     : "";
  return fmt::format("{} {}{}", vertex_text(move, position.shape()), fault_text(legality), more);
}

Json marks_json(const SgfNode& node, Shape shape) {
  Json marks = Json::object();
  for (const auto& [name, symbol] : {std::pair("TR", "△"), {"SQ", "□"}, {"CR", "○"}, {"MA", "✕"}}) {
    for (const Move point : marked_points(node, shape, name))
      marks[vertex_text(point, shape)] = symbol;
  }
  if (const SgfProperty* labels = node.find("LB")) {
    for (const std::string& value : labels->values) {
      const size_t colon = value.find(':');
      const Move point = parse_sgf_move(value.substr(0, colon), shape).value_or(Move::pass());
      if (colon != std::string::npos && !point.is_pass())
        marks[vertex_text(point, shape)] = value.substr(colon + 1);
    }
  }
  return marks;
}

Json ending_json(const Line& line) {
  const Position& position = line.position;
  if (position.winner()) return {{"by", "capture"}, {"result", result_text(score(position))}};
  if (position.has_no_result()) return {{"by", "cycle"}, {"result", "Void"}};
  if (coupons_of(position).is_ancient() && coupons_of(position).is_spent())
    return {{"by", "coupons"}, {"result", result_text(score(position))}};
  const bool ends_by_coupon =
      position.is_over() && line.game.moves.back().turn.move == Move::coupon();
  return ends_by_coupon || line.ends_with_passes() ? Json{{"by", "passes"}} : Json();
}

Json coupons_json(const Position& position) {
  const Coupons& coupons = coupons_of(position);
  if (!coupons.in_use()) return nullptr;
  Json moves = Json::array();
  for (const Move move : {Move::coupon(), Move::prisoner(), Move::pass()}) {
    if (position.is_legal(move)) moves.push_back(vertex_text(move, position.shape()));
  }
  return {{"rules", coupon_rules_text(coupons.rules())},
          {"top", rounded(coupons.top(), 1e4)},
          {"black", rounded(coupons.held_by(Color::black), 1e4)},
          {"white", rounded(coupons.held_by(Color::white), 1e4)},
          {"bidding", coupons.is_bidding()},
          {"lowest_bid", coupons.terminal_value()},
          {"owes_stone", coupons.owes_stone()},
          {"moves", moves}};
}

Json new_game(const Fields& fields) {
  const int size = fields.whole("size", 9, kMinSize, kMaxSize);
  SgfGame game{.shape = {size, size},
               .rules = rules_text(parse_rules(fields.text("rules", "chinese"))),
               .black_name = one_line(fields.text("black", "")),
               .white_name = one_line(fields.text("white", "")),
               .date = fmt::format("{:%F}", std::chrono::system_clock::now())};
  if (const int stones = fields.whole("handicap", 0, 0, kMaxHandicap); stones >= 2) {
    game.handicap = stones;
    for (const Move point : free_handicap(game.shape, stones))
      game.setup.push_back({Color::black, point});
  }
  game.coupons = parse_coupon_rules(fields.text("coupons", "none"));
  if (game.coupons.in_use()) game.rules = "japanese";
  const float usual = usual_komi(rules_of(game), game.handicap > 0);
  game.komi = static_cast<float>(fields.number("komi", usual, -kMaxKomi, kMaxKomi));
  set_time_control(fields, game);
  return {{"nodes", tree_json(to_tree(game))}};
}

Json play(const Fields& fields) {
  Line line(fields);
  const Move move = line.vertex(fields.text("move"));
  if (line.position.winner())
    throw Error("{} has ended the game", line.position.variant()->winning_event());
  if (!line.position.is_legal(move)) throw Error("{}", why_illegal(line.position, move));
  if (!fields.has("seconds")) return play_on(std::move(line), move, std::nullopt);
  return play_on(std::move(line), move, fields.number("seconds", 0, 0, 1e9));
}

// The last node's set-up becomes the difference between the board before it and the one wanted.
Json set_stone(const Fields& fields) {
  Line line(fields);
  const Move point = line.vertex(fields.text("point"));
  const std::string stone = fields.text("stone");
  const std::optional<Color> color = stone.empty() ? Color::empty : parse_sgf_player(stone);
  if (!point.is_point() || !color) throw Error("set-up needs a point, and B, W or nothing for it");
  SgfNode& node = line.tree.nodes.back();
  if (node.move() != nullptr) throw Error("set-up needs a node with no move");

  std::erase_if(node.properties, [](const SgfProperty& property) {
    return property.name == "AB" || property.name == "AW" || property.name == "AE";
  });
  const Board before = Line(line.tree).position.board();
  std::vector<Turn> stones;
  before.for_each_point([&](Move move, Cell cell) {
    const Color wanted = move == point ? *color : line.position.board().at(cell);
    if (wanted != Color::empty) stones.push_back({wanted, move});
    if (wanted == before.at(cell)) return;
    node.add_value(wanted == Color::empty ? "AE" : "A" + sgf_value(wanted), sgf_value(move));
  });
  set_up_board(line.shape(), stones);
  return {{"node", properties_json(node)}};
}

}  // namespace

Json position_json(const Line& line) {
  const Position& position = line.position;
  const Shape shape = line.shape();
  std::array<std::vector<Move>, 2> stones;
  std::vector<Move> kos;
  Json illegal = Json::object();
  position.board().for_each_point([&](Move move, Cell cell) {
    const Legality legality = position.legality(move);
    if (legality != Legality::legal)
      illegal[vertex_text(move, shape)] = why_illegal(position, move);
    if (legality == Legality::ko || legality == Legality::superko) kos.push_back(move);
    if (position.board().has_stone(cell))
      stones[static_cast<int>(position.board().at(cell))].push_back(move);
  });
  Json last;
  if (position.recent_move(0)) {
    const Turn turn = line.game.moves.back().turn;
    last = {{"player", sgf_value(turn.player)}, {"move", vertex_text(turn.move, shape)}};
  }
  return {{"size", {shape.width, shape.height}},
          {"rules", rules_text(position.rules())},
          {"komi", rounded(position.komi(), 1000)},
          {"black", vertex_list(stones[0], shape)},
          {"white", vertex_list(stones[1], shape)},
          {"to_move", sgf_value(position.to_move())},
          {"moves", line.game.moves.size()},
          {"last", last},
          {"ko", vertex_list(kos, shape)},
          {"illegal", illegal},
          {"captures",
           {{"black", position.prisoners_of(Color::black)},
            {"white", position.prisoners_of(Color::white)}}},
          {"clocks",
           {{"black", clock_json(clock_of(line, Color::black))},
            {"white", clock_json(clock_of(line, Color::white))}}},
          {"marks", marks_json(line.tree.nodes.back(), shape)},
          {"coupons", coupons_json(position)},
          {"ending", ending_json(line)}};
}

Json play_on(Line line, Move move, std::optional<double> seconds) {
  const Color player = line.position.to_move();
  SgfNode node;
  set_move(node, {player, move}, line.shape());
  if (Clock clock = clock_of(line, player); seconds) {
    if (*seconds > clock.longest_move()) return {{"result", sgf_value(opponent(player)) + "+T"}};
    clock.spend(*seconds);
    note_clock(clock, player, node);
  }
  const int index = line.tree.add_child(static_cast<int>(line.tree.nodes.size()) - 1);
  line.tree.nodes[index].properties = node.properties;
  return {{"node", properties_json(node)}, {"position", position_json(Line(std::move(line.tree)))}};
}

std::vector<Route> record_routes() {
  return {
      json_route("/api/new", new_game),
      json_route("/api/position", [](const Fields& fields) { return position_json(Line(fields)); }),
      json_route("/api/play", play), json_route("/api/set-stone", set_stone)};
}

}  // namespace keima
