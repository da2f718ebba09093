#include "variants/exact_endgames.h"

#include "core/notation.h"
#include "core/variants/coupons.h"
#include "engine/ending/dead_stones.h"
#include "records/sgf/values.h"

namespace keima {
namespace {

using Json = nlohmann::ordered_json;

// In the orders of their enumerations.
constexpr std::array kSafetyNames = {"proven", "marked", "network"};
constexpr std::array kStatusNames = {"solved", "too_large", "hard_ko"};

// Its corners from temperature 0 up, as [temperature, value]. It is vertical above the last.
Json wall_json(const Trajectory& wall) {
  Json corners = Json::array({Json::array({"0", fraction_text(wall.at(0))})});
  for (const Trajectory::Piece& piece : wall.pieces()) {
    if (piece.start > 0)
      corners.push_back(Json::array({fraction_text(piece.start), fraction_text(piece.value)}));
  }
  return corners;
}

const char* kind_of(const Region& region) {
  if (region.temperature() == 0) return "dame";
  if (region.value->thermograph.is_ko()) return "ko";
  const bool is_blacks = region.value->thermograph.is_sente_for(Color::black);
  const bool is_whites = region.value->thermograph.is_sente_for(Color::white);
  if (is_blacks || is_whites) return is_blacks ? "black_sente" : "white_sente";
  return "gote";
}

Json region_json(const Position& position, const Region& region, GameTable& table) {
  const Shape shape = position.shape();
  Json json = {{"points", vertex_list(region.points, shape)},
               {"mean", nullptr},
               {"temperature", nullptr},
               {"status", kStatusNames[static_cast<int>(region.status)]},
               {"safety", kSafetyNames[static_cast<int>(region.safety)]}};
  if (!region.is_solved()) return json;
  const LocalValue& value = *region.value;
  const auto best = [&](Color player) {
    const LocalMove* move = best_local_move(region, player);
    return move == nullptr ? Json() : Json(vertex_text(region.board->move(move->point), shape));
  };
  Json values = Json::object();
  for (const LocalMove& move : value.moves) {
    const Move point = region.board->move(move.point);
    const Points gain = region.gain(move, region.temperature());
    if (move.player == position.to_move() && position.is_legal(point) && gain >= 0 &&
        is_exact(gain))
      values[vertex_text(point, shape)] = fraction_text(gain);
  }
  json.update({{"mean", fraction_text(region.mean())},
               {"temperature", fraction_text(region.temperature())},
               {"kind", kind_of(region)},
               {"best", {{"black", best(Color::black)}, {"white", best(Color::white)}}},
               {"values", values},
               {"thermograph",
                {{"black", wall_json(value.thermograph.black)},
                 {"white", wall_json(value.thermograph.white)}}},
               {"chilled", nullptr}});
  table.allow(INT64_MAX);
  if (const auto text = value.game ? table.text(table.chilled(*value.game)) : std::nullopt)
    json["chilled"] = *text;
  return json;
}

}  // namespace

SafetyAdvice advice_from(Evaluator& evaluator, const Position& position) {
  return {.ownership = [&evaluator, position] {
    return network_estimate(position, evaluator).ownership;
  }};
}

std::vector<Move> marked_points(const SgfNode& node, Shape shape, const std::string& property) {
  std::vector<Move> points;
  const SgfProperty* marks = node.find(property);
  if (marks == nullptr) return points;
  for (const std::string& value : marks->values) {
    const std::optional<SgfRectangle> area = parse_sgf_rectangle(value, shape);
    if (area) area->for_each([&](Move point) { points.push_back(point); });
  }
  return points;
}

std::vector<Move> marked_stones(const SgfNode& node, const Board& board) {
  std::vector<Move> stones;
  for (const char* property : {"TR", "SQ", "CR", "MA"}) {
    for (const Move point : marked_points(node, board.shape(), property)) {
      if (board.at(point) != Color::empty) stones.push_back(point);
    }
  }
  return stones;
}

Json endgame_json(const Position& position, const Endgame& endgame, GameTable& table) {
  Json json = {{"regions", Json::array()},
               {"mean", nullptr},
               {"temperature", nullptr},
               {"move", nullptr},
               {"result", nullptr},
               {"settled", fraction_text(endgame.settled)},
               {"safety", kSafetyNames[static_cast<int>(endgame.safety)]},
               {"forcible", vertex_list(endgame.forcible, position.shape())}};
  for (const Region& region : endgame.regions)
    json["regions"].push_back(region_json(position, region, table));
  if (!endgame.is_solved()) return json;
  const EndgameChoice choice = best_endgame_move(position, endgame, table);
  json["mean"] = fraction_text(endgame.mean() + to_points(coupons_of(position).lead()));
  json["temperature"] = fraction_text(endgame.temperature());
  json["move"] = vertex_text(choice.move, position.shape());
  if (choice.result && endgame.forcible.empty()) json["result"] = fraction_text(*choice.result);
  return json;
}

}  // namespace keima
