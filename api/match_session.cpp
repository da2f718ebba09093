#include "api/match_session.h"

#include <fmt/chrono.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <cmath>

#include "api/duplicate_event.h"
#include "api/settings.h"
#include "base/error.h"
#include "base/os/system.h"
#include "base/text.h"
#include "core/handicap.h"
#include "core/notation.h"
#include "match/rating/standings_json.h"

namespace keima {
namespace {

constexpr double kMaxSprtElo = 1000;
constexpr double kFewDistinct = 0.8;
constexpr double kHandicapKomi = 0.5;

Path new_folder() {
  const auto now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
  return fmt::format("matches/{:%Y%m%d-%H%M%S}-{:04x}", now, fresh_seed() >> 48);
}

void require_consistent(const MatchRequest& request, const MatchOptions& match) {
  const auto name = [&](const char* word) { return request.name_of(word); };
  if (request.players.size() < 2)
    throw UsageError("a match needs two players or more in {}", name("players"));
  if (request.games && (*request.games < 1 || *request.games > kMaxMatchGames)) {
    throw UsageError("{} must be a whole number from 1 to {}, not '{}'", name("games"),
                     kMaxMatchGames, *request.games);
  }
  if (request.sprt) {
    const auto [low, high] = *request.sprt;
    if (!(-kMaxSprtElo <= low && low < high && high <= kMaxSprtElo)) {
      throw UsageError("{0} needs LOW,HIGH in Elo from -{1} to {1}, such as 0,20, not '{2},{3}'",
                       name("sprt"), kMaxSprtElo, low, high);
    }
    if (request.players.size() > 2)
      throw UsageError("{} compares two players, not {}", name("sprt"), request.players.size());
  }
  if (match.increment > 0 && !match.has_clock())
    throw UsageError("{} needs {}", name("match.increment"), name("match.clock"));
  if (match.handicap > 0 && request.openings)
    throw UsageError("with {}, a handicap belongs in the SGF files", name("openings"));
  if (request.before_end && !request.duplicate)
    throw UsageError("{} needs {}", name("before_end"), name("duplicate"));
  if (request.out && request.out->empty()) throw UsageError("{} is empty", name("out"));
}

Conditions make_conditions(const MatchRequest& request, const Settings& settings,
                           const Path& folder) {
  Conditions conditions{settings.game, settings.match};
  const MatchOptions& match = settings.match;
  match.time_control();
  if (match.handicap > 0) {
    if (settings.game.shape.width != settings.game.shape.height)
      throw UsageError("a handicap needs a square board, not {}", shape_text(settings.game.shape));
    fixed_handicap(settings.game.shape.width, match.handicap);
    if (!settings.options.was_set("game.komi")) conditions.game.komi = kHandicapKomi;
  }
  if (request.openings) {
    conditions.book =
        read_book(*request.openings, conditions, settings.options.was_set("match.opening_moves"));
  }
  if (request.duplicate) set_up_duplicate(request, settings, conditions);
  if (conditions.has_coupons()) {
    if (request.settings.has("game.rules") && !rules_named(settings.game.rules).counts_territory())
      throw UsageError("Coupon Go is counted by Japanese rules, not {}", settings.game.rules);
    conditions.game.rules = "japanese";
  }
  conditions.seed = settings.engine.seed >= 0
                        ? settings.engine.seed
                        : MatchFolder::stored_seed(folder).value_or(fresh_seed() >> 16);
  return conditions;
}

std::vector<Pairing> make_pairings(const MatchRequest& request,
                                   const std::vector<CompetitorHandle>& players) {
  const int64_t games = request.games.value_or(request.sprt ? kMaxMatchGames : kDefaultMatchGames);
  std::vector<Pairing> pairings;
  for (size_t a = 0; a < (request.gauntlet ? 1 : players.size()); ++a) {
    for (size_t b = a + 1; b < players.size(); ++b)
      pairings.push_back({players[a], players[b], games});
  }
  return pairings;
}

// The folder may hold other players' games too.
Standings standings_of(const std::vector<CompetitorHandle>& players,
                       std::vector<GameResult> results, Anchor anchor) {
  std::vector<std::string> names;
  names.reserve(players.size());
  for (const CompetitorHandle& player : players) names.push_back(player->name);
  std::erase_if(results, [&](const GameResult& game) {
    return std::ranges::count(names, game.black) + std::ranges::count(names, game.white) < 2;
  });
  if (anchor.name.empty()) anchor.name = names.back();
  return make_standings(results, names, anchor);
}

Anchor anchor_of(const MatchRequest& request) {
  // A player's name, such as lr=0.01, may look like NAME=ELO.
  if (std::ranges::count(request.players, request.anchor, &Entrant::name) > 0)
    return {request.anchor};
  Anchor anchor = parse_anchor(request.anchor, request.name_of("anchor"));
  for (const Entrant& player : request.players) {
    if (to_nfc(player.name) == to_nfc(anchor.name)) anchor.name = player.name;
  }
  return anchor;
}

}  // namespace

MatchSession::MatchSession(const MatchRequest& request)
    : out_(request.out.value_or(new_folder())), is_duplicate_(request.duplicate.has_value()) {
  GivenSettings given = request.settings;
  given.defaults.push_back({"play.visits", std::to_string(kDefaultMatchVisits)});
  const Settings settings(
      given, {"engine", "game", "search", "match", "play.visits", "play.seconds", "play.level",
              "play.exact_endgames", "play.playout_advantage", "play.batch_size", "play.komi_reach",
              "play.early_stop"});
  require_consistent(request, settings.match);

  const Conditions conditions = make_conditions(request, settings, out_);
  const int threads = settings.engine.resolved().threads;
  players_ = make_players(request.players, given, conditions);
  pairings_ =
      is_duplicate_ ? duplicate_pairings(conditions, players_) : make_pairings(request, players_);
  anchor_ = anchor_of(request);
  // A mistyped anchor is refused now, and not after the games.
  standings_of(players_, {}, anchor_);

  folder_ = std::make_unique<MatchFolder>(out_, conditions);
  folder_->lock();
  folder_->enrol(players_, request.force);
  tournament_ = std::make_unique<Tournament>(conditions, pairings_, *folder_, threads);
  if (request.sprt) {
    const auto [low, high] = *request.sprt;
    sprt_.emplace(SprtOptions{low, high, settings.match.sprt_alpha, settings.match.sprt_beta},
                  pairings_.front());
  }
  spdlog::info("Playing {}{} on {}, {} rules, komi {}, into {}", sprt_ ? "up to " : "",
               counted(tournament_->games_to_play(), "game"), shape_text(conditions.game.shape),
               conditions.game.rules, conditions.game.komi, out_.string());
}

MatchResult MatchSession::play(const std::function<bool()>& should_stop) {
  const SuspensionWatch watch;
  const auto is_decided = [&] { return sprt_ && sprt_->update(*folder_); };
  const bool played_all =
      !is_decided() && tournament_->run([&] { return should_stop() || is_decided(); });
  // The last games may have decided the test, so it takes them in before it is copied.
  const bool is_complete = is_decided() || played_all;
  MatchResult result{.out = out_,
                     .standings = standings_of(players_, folder_->results(), anchor_),
                     .is_complete = is_complete,
                     .played = tournament_->games_played(),
                     .evaluations = tournament_->evaluations(),
                     .evals_per_second = tournament_->evals_per_second(),
                     .sprt = sprt_};
  if (is_duplicate_) {
    result.duplicate = duplicate_games(pairings_, *folder_);
  } else {
    warn_of_weaknesses(result.standings);
  }
  return result;
}

nlohmann::ordered_json to_json(const MatchResult& result) {
  nlohmann::ordered_json json = to_json(result.standings);
  json.update({{"out", result.out.string()},
               {"played", result.played},
               {"complete", result.is_complete},
               {"evals", result.evaluations},
               {"evals_per_second", std::round(result.evals_per_second)}});
  if (result.duplicate) json.update(duplicate_json(*result.duplicate));
  if (result.sprt) json["sprt"] = result.sprt->to_json();
  return json;
}

Anchor parse_anchor(const std::string& text, std::string_view argument) {
  const size_t equals = text.rfind('=');
  if (equals == std::string::npos) return {text};
  const std::optional<double> elo = parse_number<double>(text.substr(equals + 1));
  if (!elo || !(std::abs(*elo) < 1e6))
    throw UsageError("{} needs NAME or NAME=ELO, not '{}'", argument, text);
  return {text.substr(0, equals), *elo};
}

void warn_of_weaknesses(const Standings& standings) {
  if (standings.games == 0) return;
  if (standings.groups > 1) {
    spdlog::warn(
        "the players form {} groups that never met, and ratings in different groups cannot be "
        "compared",
        standings.groups);
  }
  if (static_cast<double>(standings.distinct) <
      kFewDistinct * static_cast<double>(standings.games)) {
    spdlog::warn("only {} of {} games are distinct, so the intervals are too narrow",
                 standings.distinct, standings.games);
  }
}

}  // namespace keima
