#include "gtp/analysis/reply.h"

#include "base/random.h"
#include "base/text.h"
#include "core/notation.h"
#include "core/symmetry.h"
#include "search/report.h"

namespace keima {
namespace {

double short_number(float value) { return rounded(value, 1e6); }

Json numbers(const std::vector<float>& values, double scale) {
  Json list = Json::array();
  for (const float value : values) list.push_back(rounded(value, scale));
  return list;
}

Json figures(const MoveInfo& move_info) {
  const double lead = short_number(move_info.value.score);
  return {{"visits", move_info.visits},
          {"weight", move_info.visits},
          {"winrate", short_number(move_info.value.winrate())},
          {"scoreLead", lead},
          {"scoreSelfplay", lead},
          {"scoreStdev", short_number(move_info.score_spread)},
          {"utility", short_number(move_info.utility)}};
}

uint64_t position_hash(const Position& position, Cell ko, int symmetry_number) {
  const Board& board = position.board();
  const Symmetry symmetry(symmetry_number, board.shape());
  uint64_t hash =
      mix(board.shape().width * 32 + board.shape().height, static_cast<int>(position.to_move()));
  board.for_each_point([&](Move move, Cell cell) {
    const int state = cell == ko ? 3 : static_cast<int>(board.at(cell));
    hash += mix(symmetry.index(move.x(), move.y()), state);
  });
  return hash;
}

std::string hash_text(uint64_t hash) { return fmt::format("{:016X}{:016X}", hash, mix(hash)); }

Json root_info(const Position& position, const MoveInfo& move_info) {
  Json info = figures(move_info);
  info["currentPlayer"] = position.to_move() == Color::black ? "B" : "W";
  Cell ko = kNoCell;
  position.ko_bans().for_each([&](Cell cell) {
    if (position.legality(position.board().move(cell)) == Legality::ko) ko = cell;
  });
  uint64_t least = position_hash(position, ko, 0);
  info["thisHash"] = hash_text(least);
  for (int number = 1; number < symmetry_count(position.shape()); ++number)
    least = std::min(least, position_hash(position, ko, number));
  info["symHash"] = hash_text(least);
  return info;
}

// `caution` is 1 if the figures are the mover's, and -1 if not: a lower bound is the mover's.
Json move_info(const Query& query, const MoveInfo& move, float caution) {
  const Shape shape = query.start.shape;
  Json info = figures(move);
  info["move"] = vertex_text(move.move, shape);
  info["edgeVisits"] = move.visits;
  info["scoreMean"] = info["scoreLead"];
  info["prior"] = rounded(move.prior, 1e9);
  info["lcb"] = short_number(move.value.winrate() - caution * move.margin());
  info["utilityLcb"] = short_number(move.utility - 2 * caution * move.margin());
  for (const Move step : move.line) info["pv"].push_back(vertex_text(step, shape));
  if (query.with_line_visits) info["pvVisits"] = info["pvEdgeVisits"] = move.line_visits;
  if (query.with_moves_ownership) info["ownership"] = numbers(move.ownership, 1e4);
  return info;
}

}  // namespace

Json analysis_reply(const TurnAnalysis& found) {
  const Query& query = found.query;
  Json reply = {{"id", query.id}, {"turnNumber", found.turn}, {"isDuringSearch", !found.is_final}};
  if (!found.report) {
    reply["noResults"] = true;
    return reply;
  }
  const SearchReport& report = *found.report;
  const Color player = found.position->to_move();
  reply["rootInfo"] = root_info(*found.position, report.position);
  reply["moveInfos"] = Json::array();
  for (const MoveInfo& move : report.moves) {
    Json info = move_info(query, move, query.view_for(player) == player ? 1 : -1);
    info["order"] = reply["moveInfos"].size();
    reply["moveInfos"].push_back(std::move(info));
  }
  if (query.with_ownership) reply["ownership"] = numbers(report.position.ownership, 1e4);
  if (query.with_policy) reply["policy"] = numbers(report.policy, 1e9);
  return reply;
}

}  // namespace keima
