#include "api/duplicate_event.h"

#include <spdlog/spdlog.h>

#include <cmath>

#include "api/networks.h"
#include "base/error.h"
#include "base/text.h"
#include "core/variants/coupons.h"
#include "records/sgf/reader.h"
#include "variants/coupon_adviser.h"
#include "variants/playing.h"

namespace keima {
namespace {

constexpr double kUsualSpacing = 0.5;
constexpr int kVisitsForStack = 800;

SgfGame to_board(SgfGame record, size_t before_end) {
  while (!record.moves.empty() && record.moves.back().turn.move.is_pass()) record.moves.pop_back();
  if (before_end > record.moves.size()) throw Error("it has only {} moves", record.moves.size());
  truncate(record, record.moves.size() - before_end);
  if (record.shape.width != record.shape.height) throw Error("a match needs a square board");
  if (record.coupons.in_use()) throw Error("it is a game with coupons already");
  SgfGame board{.shape = record.shape, .komi = record.komi, .rules = "japanese"};
  board.setup = std::move(record.setup);
  board.first_player = record.first_player;
  board.handicap = record.handicap;
  for (SgfGame::Node& node : record.moves)
    board.moves.push_back({.turn = node.turn, .edits = std::move(node.edits)});
  board.final_edits = std::move(record.final_edits);
  board.final_player = record.final_player;
  return board;
}

// By the built-in network, with one seed and thread, so that it favours no player and comes out the
// same when the match is resumed.
void add_usual_stacks(std::vector<SgfGame>& boards) {
  const EngineOptions engine = EngineOptions{.device = "cpu", .threads = 1, .seed = 0}.resolved();
  const auto evaluator = playing_evaluator(built_in_network(), engine, {});
  CouponAdviser adviser(*evaluator, {}, /*exact_endgames=*/true);
  for (SgfGame& board : boards) {
    const double temperature =
        adviser.temperature(replay(board, rules_of(board)), {kVisitsForStack});
    const double top = (std::ceil(temperature / kUsualSpacing) + 2) * kUsualSpacing;
    board.coupons = {CouponRules::Kind::stack, std::min(top, kMaxCoupon), kUsualSpacing};
  }
}

// The records and the number of players decide all of these.
void refuse_conflicts(const MatchRequest& request) {
  const auto refuse = [&](const std::string& name) {
    throw UsageError("{} does not go with {}", request.name_of("duplicate"), name);
  };
  if (request.games) refuse(request.name_of("games"));
  if (request.sprt) refuse(request.name_of("sprt"));
  if (request.gauntlet) refuse(request.name_of("gauntlet"));
  if (request.openings) refuse(request.name_of("openings"));
  for (const char* key : {"match.handicap", "game.size", "game.rules"}) {
    if (const Assignment* given = request.settings.find(key)) refuse(given->name());
  }
}

}  // namespace

void set_up_duplicate(const MatchRequest& request, const Settings& settings,
                      Conditions& conditions) {
  refuse_conflicts(request);
  if (request.settings.has("match.coupons") && !conditions.match.coupon_rules().in_use())
    throw UsageError("{} needs coupons", request.name_of("duplicate"));
  const Path& records = request.duplicate.value();
  std::vector<SgfGame>& boards = conditions.book;
  for (const Path& file : list_record_files(records)) {
    for (SgfGame& record : read_sgf(file)) {
      try {
        SgfGame& board =
            boards.emplace_back(to_board(std::move(record), request.before_end.value_or(0)));
        if (board.shape != boards.front().shape) throw Error("its size is not that of the others");
        if (settings.options.was_set("game.komi"))
          board.komi = static_cast<float>(settings.game.komi);
        replay(board, rules_of(board));
        board.coupons = conditions.match.coupon_rules();
      } catch (const Error& error) {
        throw Error("{} is no position to play from: {}", file.string(), error.what());
      }
    }
  }
  if (boards.empty()) throw Error("there are no SGF files in {}", records.string());
  if (!boards.front().coupons.in_use()) add_usual_stacks(boards);
  conditions.game = {boards.front().shape, "japanese", boards.front().komi};
  if (boards.size() == 1) spdlog::info("The coupons are {}", coupon_rules_text(boards[0].coupons));
}

std::vector<Pairing> duplicate_pairings(const Conditions& conditions,
                                        const std::vector<CompetitorHandle>& players) {
  std::vector<Pairing> pairings;
  const size_t count = players.size();
  for (size_t board = 0; board < conditions.book.size(); ++board) {
    // Half way round the circle, a player would meet the same opponent with both colours.
    size_t distance = 1 + board % (count - 1);
    if (2 * distance == count) distance = 1;
    for (size_t black = 0; black < count; ++black) {
      pairings.push_back(
          {players[black], players[(black + distance) % count], 1, static_cast<int>(board) + 1});
    }
  }
  return pairings;
}

std::vector<DuplicateGame> duplicate_games(const std::vector<Pairing>& pairings,
                                           const MatchFolder& folder) {
  std::vector<DuplicateGame> games;
  for (const Pairing& pairing : pairings) {
    const std::optional<GameResult> game =
        folder.find(pairing.a->name, pairing.b->name, pairing.board);
    if (!game) continue;
    const double net = game->lead.value_or(uncounted_net(game->black_points));
    games.push_back({game->black, game->white, net, std::to_string(pairing.board)});
  }
  return games;
}

nlohmann::ordered_json duplicate_json(std::vector<DuplicateGame> games) {
  using Json = nlohmann::ordered_json;
  Json json = {{"players", Json::array()}, {"results", Json::array()}};
  for (const DuplicateScore& score : score_duplicate(games)) {
    json["players"].push_back({{"name", score.name},
                               {"matchpoints", score.matchpoints},
                               {"games", score.games},
                               {"lead", rounded(score.lead, 1000)},
                               {"margin", rounded(score.margin, 1000)}});
  }
  for (const DuplicateGame& game : games) {
    json["results"].push_back({{"black", game.black},
                               {"white", game.white},
                               {"board", game.board},
                               {"net", rounded(game.net, 1e4)},
                               {"black_matchpoints", game.black_matchpoints},
                               {"white_matchpoints", game.white_matchpoints}});
  }
  return json;
}

}  // namespace keima
