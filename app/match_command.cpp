#include <fmt/chrono.h>
#include <spdlog/spdlog.h>

#include <algorithm>

#include "app/console.h"
#include "app/players.h"
#include "app/sprt_watch.h"
#include "app/standings_output.h"
#include "base/error.h"
#include "base/system.h"
#include "base/text.h"
#include "core/handicap.h"
#include "match/tournament.h"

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
  conditions.seed = settings.engine.seed >= 0
                        ? settings.engine.seed
                        : MatchFolder::stored_seed(folder).value_or(fresh_seed() >> 16);
  return conditions;
}

std::vector<Pairing> make_pairings(const CommandLine& line,
                                   const std::vector<PlayerHandle>& players) {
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
Standings standings_of(const std::vector<PlayerHandle>& players, std::vector<GameResult> results,
                       Anchor anchor) {
  std::vector<std::string> names;
  names.reserve(players.size());
  for (const PlayerHandle& player : players) names.push_back(player->name);
  std::erase_if(results, [&](const GameResult& game) {
    return std::ranges::count(names, game.black) + std::ranges::count(names, game.white) < 2;
  });
  if (anchor.name.empty()) anchor.name = names.back();
  return make_standings(results, names, anchor);
}

// True unless it was stopped before its end.
bool play(Tournament& tournament, const MatchFolder& folder, std::optional<SprtWatch>& sprt) {
  const auto is_decided = [&] { return sprt && sprt->update(folder); };
  if (is_decided()) return true;
  ProgressLine progress;
  const Stopwatch clock;
  const bool played_all = tournament.run([&] {
    progress.update([&] {
      if (sprt) return counted(tournament.games_played(), "game") + ", " + sprt->progress_text();
      return games_progress(tournament.games_played(), tournament.games_to_play(), clock.seconds());
    });
    return stop_requested() || is_decided();
  });
  return is_decided() || played_all;
}

void run_match(const CommandLine& line) {
  Settings settings;
  line.apply(settings);
  const size_t player_count = line.all("player").size();
  if (player_count < 2) throw UsageError("match needs --player NAME=SPEC for two players or more");
  const std::optional<SprtOptions> sprt_options = SprtWatch::chosen(line, settings.match);
  if (sprt_options && player_count > 2)
    throw UsageError("--sprt compares two players, not {}", player_count);
  const Path out = line.has("out") ? Path(line.required("out")) : new_folder();
  const Conditions conditions = make_conditions(line, settings, out);
  const int threads = settings.engine.resolved().threads;
  const std::vector<PlayerHandle> players =
      make_players(line, conditions, [&](Settings& own) { line.apply(own); });
  const std::vector<Pairing> pairings = make_pairings(line, players);
  const Anchor anchor = chosen_anchor(line);
  // A mistyped anchor is refused now, and not after the games.
  standings_of(players, {}, anchor);

  MatchFolder folder(out, conditions);
  folder.lock();
  folder.enrol(players);
  catch_stop_signals();
  Tournament tournament(conditions, pairings, folder, threads);
  std::optional<SprtWatch> sprt;
  if (sprt_options) sprt.emplace(*sprt_options, pairings.front());
  spdlog::info("Playing {0}{1} on {2}x{2}, {3} rules, komi {4}, into {5}", sprt ? "up to " : "",
               counted(tournament.games_to_play(), "game"), conditions.game.size,
               conditions.game.rules, conditions.game.komi, out.string());
  const bool complete = play(tournament, folder, sprt);
  if (!complete)
    spdlog::info("Stopped. The same command with --out {} goes on.", shell_quote(out.string()));

  const Standings standings = standings_of(players, folder.results(), anchor);
  warn_of_weaknesses(standings);
  if (!line.has("json")) {
    print_standings(standings);
    if (sprt) print_line(sprt->verdict_text());
    return;
  }
  nlohmann::ordered_json json = to_json(standings);
  json.update({{"out", out.string()},
               {"played", tournament.games_played()},
               {"complete", complete},
               {"evals", tournament.evaluations()},
               {"evals_per_second", std::round(tournament.evals_per_second())}});
  if (sprt) json["sprt"] = sprt->to_json();
  print_json(json);
}

}  // namespace

Command match_command() {
  std::vector<Flag> flags = player_flags();
  flags.insert(
      flags.end(),
      {{"games", "N", "", "Games for each pair of players (default 100, or no limit with --sprt)"},
       {"out", "DIR", "",
        "The folder for the games. A match that it holds is resumed (default: a new one under "
        "matches/)"},
       {"gauntlet", "", "", "Only the first player meets the others"},
       {"sprt", "LOW,HIGH", "",
        "Stop once it is known which of these the first player's lead in Elo is nearer"},
       anchor_flag("the last"),
       with_default({"visits", "N", "play.visits"}, "100"),
       {"seconds", "S", "play.seconds"},
       {"clock", "S", "match.clock"},
       {"overtime", "FORM", "match.overtime"},
       {"increment", "S", "match.increment"},
       {"size", "N", "game.size"},
       {"rules", "NAME", "game.rules"},
       {"komi", "K", "game.komi"},
       {"handicap", "N", "match.handicap"},
       {"openings", "PATH", "", "Start from these SGF files, and not from sampled moves"},
       {"opening-moves", "N", "match.opening_moves"},
       json_flag()});
  return {
      "match",
      "",
      "Play networks and engines against each other, and rate them",
      "Games come in pairs that swap colours on one opening, and each is saved as SGF.\n\n"
      "  keima match --player new=runs/9x9/latest.safetensors --player old=default --games 200\n"
      "  keima match --player a=default --player b=default --with a:visits=200 --sprt 0,50\n"
      "  keima match --player default --player 'gtp:gnugo --mode gtp --capture-all-dead'\n",
      with_engine_flags(std::move(flags)),
      run_match};
}

}  // namespace keima
