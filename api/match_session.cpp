#include "api/match_session.h"

#include <fmt/chrono.h>
#include <spdlog/spdlog.h>

#include <algorithm>

#include "app/console.h"
#include "app/duplicate_output.h"
#include "app/standings_output.h"
#include "base/error.h"
#include "base/os/system.h"
#include "base/text.h"
#include "core/handicap.h"

namespace keima {
namespace {

constexpr int64_t kMaxGames = 1'000'000;
constexpr int64_t kDefaultGames = 100;
constexpr double kHandicapKomi = 0.5;

Path new_folder() {
  const auto now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
  return fmt::format("matches/{:%Y%m%d-%H%M%S}-{:04x}", now, fresh_seed() >> 48);
}

Conditions make_conditions(const CommandLine& line, const Settings& settings, const Path& folder) {
  Conditions conditions{settings.game, settings.match};
  const MatchOptions& match = settings.match;
  if (match.increment > 0 && !match.has_clock()) throw UsageError("--increment needs --clock");
  match.time_control();
  if (match.handicap > 0) {
    if (line.has("openings"))
      throw UsageError("with --openings, a handicap belongs in the SGF files");
    fixed_handicap(settings.game.size, match.handicap);
    if (!settings.options.was_set("game.komi")) conditions.game.komi = kHandicapKomi;
  }
  if (const std::optional<std::string> book = line.text("openings")) {
    conditions.book = read_book(*book, conditions, settings.options.was_set("match.opening_moves"));
  }
  if (line.has("duplicate")) set_up_duplicate(line, settings, conditions);
  if (line.has("before-end") && !line.has("duplicate"))
    throw UsageError("--before-end needs --duplicate");
  if (conditions.has_coupons()) {
    if (line.sets("game.rules") && !rules_named(settings.game.rules).counts_territory())
      throw UsageError("Coupon Go is counted by Japanese rules, not {}", settings.game.rules);
    conditions.game.rules = "japanese";
  }
  conditions.seed = settings.engine.seed >= 0
                        ? settings.engine.seed
                        : MatchFolder::stored_seed(folder).value_or(fresh_seed() >> 16);
  return conditions;
}

std::vector<Pairing> make_pairings(const CommandLine& line,
                                   const std::vector<CompetitorHandle>& players) {
  const int64_t games =
      line.count("games", kMaxGames).value_or(line.has("sprt") ? kMaxGames : kDefaultGames);
  std::vector<Pairing> pairings;
  for (size_t a = 0; a < (line.has("gauntlet") ? 1 : players.size()); ++a) {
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

}  // namespace

MatchSession::MatchSession(const CommandLine& line, const Guests& guests)
    : is_duplicate_(line.has("duplicate")) {
  Settings settings;
  line.apply(settings);
  line.require_keys_in({"engine", "game", "search", "match", "play.visits", "play.seconds",
                        "play.level", "play.exact_endgames", "play.playout_advantage",
                        "play.batch_size"});
  const size_t player_count = line.all("player").size();
  if (player_count < 2) throw UsageError("match needs --player NAME=SPEC for two players or more");
  const std::optional<SprtOptions> sprt_options = SprtWatch::chosen(line, settings.match);
  if (sprt_options && player_count > 2)
    throw UsageError("--sprt compares two players, not {}", player_count);

  out_ = line.has("out") ? Path(line.required("out")) : new_folder();
  const Conditions conditions = make_conditions(line, settings, out_);
  const int threads = settings.engine.resolved().threads;
  players_ = make_players(line, conditions, [&](Settings& own) { line.apply(own); }, guests);
  pairings_ =
      is_duplicate_ ? duplicate_pairings(conditions, players_) : make_pairings(line, players_);
  anchor_ = chosen_anchor(line);
  for (const CompetitorHandle& player : players_) {
    if (to_nfc(player->name) == to_nfc(anchor_.name)) anchor_.name = player->name;
    // A name such as lr=0.01 is not NAME=ELO.
    if (line.text("anchor") == player->name) anchor_ = {player->name};
  }
  // A mistyped anchor is refused now, and not after the games.
  standings_of(players_, {}, anchor_);

  folder_ = std::make_unique<MatchFolder>(out_, conditions);
  folder_->lock();
  folder_->enrol(players_, line.has("force"));
  tournament_ = std::make_unique<Tournament>(conditions, pairings_, *folder_, threads);
  if (sprt_options) sprt_.emplace(*sprt_options, pairings_.front());
  spdlog::info("Playing {0}{1} on {2}x{2}, {3} rules, komi {4}, into {5}", sprt_ ? "up to " : "",
               counted(tournament_->games_to_play(), "game"), conditions.game.size,
               conditions.game.rules, conditions.game.komi, out_.string());
}

void MatchSession::play(const std::function<bool()>& should_stop) {
  const SuspensionWatch watch;
  const auto is_decided = [&] { return sprt_ && sprt_->update(*folder_); };
  const bool played_all =
      !is_decided() && tournament_->run([&] { return should_stop() || is_decided(); });
  complete_ = is_decided() || played_all;
  if (!is_duplicate_) warn_of_weaknesses(standings());
}

Standings MatchSession::standings() const {
  return standings_of(players_, folder_->results(), anchor_);
}

std::string MatchSession::json_text() const {
  nlohmann::ordered_json json = to_json(standings());
  json.update({{"out", out_.string()},
               {"played", tournament_->games_played()},
               {"complete", complete_},
               {"evals", tournament_->evaluations()},
               {"evals_per_second", std::round(tournament_->evals_per_second())}});
  if (is_duplicate_) json.update(duplicate_json(duplicate_results()));
  if (sprt_) json["sprt"] = sprt_->to_json();
  return json_line(json);
}

}  // namespace keima
