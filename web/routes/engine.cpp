#include <algorithm>

#include "base/stopwatch.h"
#include "base/text.h"
#include "core/notation.h"
#include "core/scoring.h"
#include "core/variants/coupons.h"
#include "engine/ending/finished_game.h"
#include "engine/review/annotation.h"
#include "records/sgf/values.h"
#include "variants/exact_endgames.h"
#include "web/line_clock.h"
#include "web/routes/routes.h"

namespace keima {
namespace {

using Json = nlohmann::json;

constexpr double kReportSeconds = 0.15;
constexpr int kCandidates = 10;
constexpr const char* kJsonLines = "application/x-ndjson";

Json generate_move(PlayerPool& players, const Fields& fields, const Client& client) {
  Line line(fields);
  const std::shared_ptr<Player> engine = players.lend(fields, PlayerPool::Purpose::play);
  int& level = engine->settings().play.level;
  level = fields.whole("level", level, 1, kFullLevel);
  const Color player = line.position.to_move();
  Resignation& resignation = engine->resignation(player);
  resignation = Resignation(fields.whole("hopeless", 0, 0, 1'000'000));

  const Stopwatch stopwatch;
  const MoveRequest request = line.first_ending() ? MoveRequest::clean_up : MoveRequest::play;
  const Decision decision =
      engine->choose_move(line.position, clock_of(line, player), request, {client.is_gone});
  if (decision.resigns) return {{"result", sgf_value(opponent(player)) + "+R"}};
  Json reply = play_on(std::move(line), decision.move, stopwatch.seconds());
  reply["hopeless"] = resignation.hopeless_moves();
  return reply;
}

// Under territory rules, playing a dispute out only shows which stones were dead, and the count is
// of the board before it.
std::optional<Line> disputed_line(const Line& line) {
  const size_t ending = line.first_ending().value_or(line.game.moves.size());
  if (!line.position.rules().counts_territory() || ending == line.game.moves.size())
    return std::nullopt;
  SgfTree tree = line.tree;
  for (size_t extra = line.game.moves.size() - ending; extra > 0; tree.nodes.pop_back())
    extra -= tree.nodes.back().move() != nullptr ? 1 : 0;
  tree.nodes.back().children.clear();
  return Line(std::move(tree));
}

// The stones of `counted` on points that are the opponent's at the `end`.
std::vector<Move> judged_dead(const Board& counted, const Position& end, Player& engine) {
  const Owners owners = area_owners(end.board(), engine.removed_stones(end));
  std::vector<Move> dead;
  counted.for_each_point([&](Move move, Cell cell) {
    if (counted.has_stone(cell) && owners[cell] == opponent(counted.at(cell))) dead.push_back(move);
  });
  return dead;
}

std::vector<Move> engines_dead(const Line& whole, const std::optional<Line>& disputed,
                               Player& engine) {
  return disputed ? judged_dead(disputed->position.board(), whole.position, engine)
                  : engine.removed_stones(whole.position);
}

// After two passes it is the count that the page shows, which may be of an earlier board.
std::optional<FinalCount> count_of_line(const Line& line, Player& engine,
                                        const SearchCallbacks& callbacks) {
  if (!line.ends_with_passes()) {
    Position position = line.position;
    if (position.recent_move(0) == Move::pass() && !coupons_of(position).in_use())
      position.resume();
    return count_if_finished(engine, position, callbacks);
  }
  const std::optional<Line> disputed = disputed_line(line);
  return count_of((disputed ? *disputed : line).position, engines_dead(line, disputed, engine),
                  engine.settings().search);
}

// Those that the request names, with the chain at `toggle` changed over.
std::vector<Move> marked_dead(const Line& line, const Fields& fields) {
  const Board& board = line.position.board();
  CellMap<bool> is_dead_chain(board, false);
  const auto chain_at = [&](const std::string& text) {
    const Move point = line.vertex(text);
    if (!point.is_point() || board.at(point) == Color::empty) throw Error("{} has no stone", text);
    if (!line.position.rules().removes_dead_stones)
      throw Error("under these rules every stone on the board is alive: play on to capture it");
    return board.chain(board.cell(point));
  };
  for (const Json& stone : fields.list("dead")) {
    if (!stone.is_string()) throw Error("'dead' must be a list of vertices");
    is_dead_chain[chain_at(stone.get<std::string>())] = true;
  }
  if (fields.has("toggle")) is_dead_chain[chain_at(fields.text("toggle"))] ^= true;
  std::vector<Move> dead;
  board.for_each_point([&](Move move, Cell cell) {
    if (board.has_stone(cell) && is_dead_chain[board.chain(cell)]) dead.push_back(move);
  });
  return dead;
}

Json count_game(PlayerPool& players, const Fields& fields) {
  const Line whole(fields);
  const std::optional<Line> disputed = disputed_line(whole);
  const Line& line = disputed ? *disputed : whole;
  const Position& position = line.position;
  std::vector<Move> dead;
  if (fields.has("dead")) {
    dead = marked_dead(line, fields);
  } else {
    const std::shared_ptr<Player> engine = players.lend(fields, PlayerPool::Purpose::study);
    dead = engines_dead(whole, disputed, *engine);
  }
  const BoardCount counted = count_board(position, dead);
  const auto side = [&](Color player) {
    const BoardCount::Side& own = counted.sides[static_cast<int>(player)];
    std::vector<Move> points;
    own.territory.for_each([&](Cell cell) { points.push_back(position.board().move(cell)); });
    return Json{{"points", vertex_list(points, line.shape())},
                {"territory", points.size()},
                {"stones", own.stones},
                {"prisoners", own.prisoners},
                {"group_tax", -own.group_tax},
                {"handicap", own.handicap_bonus},
                {"button", own.button},
                {"komi", rounded(own.komi, 1000)},
                {"coupons", rounded(own.variant_points, 1e4)},
                {"total", rounded(own.total(), 1000)}};
  };
  return {{"dead", vertex_list(dead, line.shape())},
          {"black", side(Color::black)},
          {"white", side(Color::white)},
          {"removes_dead", position.rules().removes_dead_stones},
          {"position", disputed ? position_json(line) : Json()},
          {"result", result_text(score(position, dead))}};
}

Json move_info_json(const MoveInfo& move_info) {
  return {{"visits", move_info.visits},
          {"winrate", rounded(move_info.value.winrate(), 1e4)},
          {"score", rounded(move_info.value.score, 100)}};
}

Json rounded_list(const std::vector<float>& values, double scale) {
  Json list = Json::array();
  for (const float value : values) list.push_back(rounded(value, scale));
  return list;
}

Json analysis_json(const SearchReport& report, Shape shape) {
  Json json = move_info_json(report.moves.empty() ? report.position : report.moves.front());
  json.update({{"visits", report.position.visits},
               {"candidates", Json::array()},
               {"ownership", rounded_list(report.position.ownership, 100)},
               {"policy", rounded_list(report.policy, 1e4)}});
  for (const MoveInfo& move_info : report.moves) {
    Json& candidate = json["candidates"].emplace_back(move_info_json(move_info));
    candidate["move"] = vertex_text(move_info.move, shape);
    candidate["line"] = vertex_list(move_info.line, shape);
  }
  return json;
}

Reply analyse_position(PlayerPool& players, const Client& client) {
  const Fields fields(client.body);
  const Line line(fields);
  Position position = line.position;
  if (coupons_of(position).is_bidding() || coupons_of(position).is_spent()) return {kJsonLines};
  if (position.is_over()) position.resume();
  const int most = players.settings().review.live_visits;
  SearchCallbacks callbacks{.should_stop = client.is_gone,
                            .interval = kReportSeconds,
                            .shape = {.max_moves = kCandidates},
                            .ownership = OwnershipDetail::root,
                            .visits = fields.whole("visits", most, 1, most)};
  const std::shared_ptr<Player> engine = players.lend(fields, PlayerPool::Purpose::study);
  return {kJsonLines, "", [=](const Reply::Send& send) mutable {
            callbacks.on_report = [&](const SearchReport& report) {
              send(json_text(analysis_json(report, position.shape())));
            };
            engine->analyse(position,
                            counted_callbacks(callbacks, count_of_line(line, *engine, callbacks)));
          }};
}

Reply value_endgame(PlayerPool& players, const Client& client) {
  const Fields fields(client.body);
  const Line line(fields);
  const Position position = replay_as_recorded(line.game, rules_named("japanese"));
  const std::shared_ptr<Player> engine = players.lend(fields, PlayerPool::Purpose::study);
  SafetyAdvice advice = advice_from(engine->evaluator(), position);
  advice.marked = marked_stones(line.tree.nodes.back(), position.board());
  EndgameAnalyser analyser(players.settings().review.endgame_nodes);
  const Endgame endgame = analyser.analyse(position, advice);
  return {"application/json", endgame_json(position, endgame, analyser.table()).dump() + "\n"};
}

Reply review_line(PlayerPool& players, const Client& client) {
  const Fields fields(client.body);
  const SgfGame game = Line(fields).game;
  check_review_length(game);
  ReviewCallbacks callbacks{.first_move = fields.whole("first_move", 1, 1, kMaxReviewedMoves),
                            .with_temperature = fields.flag("temperature"),
                            .should_stop = client.is_gone};
  const ReviewOptions options = players.settings().review;
  const std::shared_ptr<Player> engine = players.lend(fields, PlayerPool::Purpose::study);
  return {kJsonLines, "", [=](const Reply::Send& send) mutable {
            callbacks.on_move = [&](const MoveReview& move) {
              send(json_text(review_json(move, game.shape)));
            };
            review_game(game, *engine, options, callbacks);
          }};
}

}  // namespace

std::vector<Route> engine_routes(PlayerPool& players) {
  constexpr auto kPost = Route::Method::post;
  return {
      {kPost, "/api/genmove",
       [&](const Client& client) {
         return json_reply(generate_move(players, Fields(client.body), client));
       }},
      json_route("/api/count", [&](const Fields& fields) { return count_game(players, fields); }),
      {kPost, "/api/analyse",
       [&](const Client& client) { return analyse_position(players, client); }},
      {kPost, "/api/endgame", [&](const Client& client) { return value_endgame(players, client); }},
      {kPost, "/api/review", [&](const Client& client) { return review_line(players, client); }}};
}

}  // namespace keima
