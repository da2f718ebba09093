#include <spdlog/spdlog.h>

#include "api/match_session.h"
#include "app/commands/commands.h"
#include "app/flags.h"
#include "app/output/console.h"
#include "app/output/results.h"
#include "base/error.h"
#include "base/os/system.h"
#include "base/text.h"

namespace keima {
namespace {

constexpr int kMaxMovesBeforeEnd = 20'000;

std::pair<double, double> parse_sprt(std::string_view text) {
  const size_t comma = text.find(',');
  const std::optional<double> low = parse_number<double>(trim(text.substr(0, comma)));
  const std::optional<double> high = parse_number<double>(trim(text.substr(comma + 1)));
  if (comma == std::string_view::npos || !low || !high)
    throw UsageError("--sprt needs LOW,HIGH in Elo, such as 0,20, not '{}'", text);
  return {*low, *high};
}

MatchRequest chosen_match(const CommandLine& line) {
  MatchRequest request{.players = chosen_players(line),
                       .settings = line.settings(),
                       .games = line.count("games", kMaxMatchGames),
                       .gauntlet = line.has("gauntlet"),
                       .anchor = line.text("anchor").value_or(""),
                       .openings = line.text("openings"),
                       .duplicate = line.text("duplicate"),
                       .out = line.text("out"),
                       .force = line.has("force"),
                       .argument_names = line.argument_names()};
  request.argument_names["players"] = "--player NAME=SPEC";
  if (line.has("sprt")) request.sprt = parse_sprt(line.required("sprt"));
  if (line.has("before-end"))
    request.before_end = static_cast<size_t>(line.number("before-end", 0, 0, kMaxMovesBeforeEnd));
  return request;
}

MatchResult play_with_progress(MatchSession& match) {
  ProgressLine progress;
  const Stopwatch clock;
  return match.play([&] {
    progress.update([&] {
      if (const std::optional<SprtWatch>& sprt = match.sprt())
        return counted(match.games_played(), "game") + ", " + sprt_progress(sprt->test());
      return games_progress(match.games_played(), match.games_to_play(), clock.seconds());
    });
    return stop_requested();
  });
}

void run_match(const CommandLine& line) {
  const MatchRequest request = chosen_match(line);
  start_chosen_log(line);
  MatchSession match(request);
  catch_stop_signals();
  const MatchResult result = play_with_progress(match);
  if (!result.is_complete) {
    spdlog::info("Stopped. The same command with --out {} goes on.",
                 shell_quote(result.out.string()));
  }
  if (line.has("json")) return print_json(to_json(result));
  if (result.duplicate) return print_duplicate(*result.duplicate);
  print_standings(result.standings);
  if (result.sprt) print_line(sprt_verdict(*result.sprt));
}

}  // namespace

Command match_command() {
  std::vector<Flag> flags = player_flags();
  flags.insert(
      flags.end(),
      {{"games", "N", "",
        fmt::format("Games for each pair of players (default {}, or no limit with --sprt)",
                    kDefaultMatchGames)},
       {"out", "DIR", "",
        "The folder for the games. A match that it holds is resumed (default: a new one under "
        "matches/)"},
       {"gauntlet", "", "", "Only the first player meets the others"},
       {"sprt", "LOW,HIGH", "",
        "Stop once it is known which of these the first player's lead in Elo is nearer"},
       anchor_flag("the last"),
       with_default({"visits", "N", "play.visits"}, std::to_string(kDefaultMatchVisits)),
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
       {"coupons", "T,D", "match.coupons"},
       {"duplicate", "PATH", "",
        "Play each SGF position with coupons, once with each colour, and score by matchpoints"},
       {"before-end", "N", "", "Start so many moves before the end of each of those records"},
       force_flag(),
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
