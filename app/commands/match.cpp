#include <spdlog/spdlog.h>

#include "api/match_session.h"
#include "app/console.h"
#include "app/duplicate_output.h"
#include "app/standings_output.h"
#include "base/os/system.h"
#include "base/text.h"

namespace keima {
namespace {

void play(MatchSession& match) {
  const Tournament& tournament = match.tournament();
  ProgressLine progress;
  const Stopwatch clock;
  match.play([&] {
    progress.update([&] {
      if (const std::optional<SprtWatch>& sprt = match.sprt())
        return counted(tournament.games_played(), "game") + ", " + sprt->progress_text();
      return games_progress(tournament.games_played(), tournament.games_to_play(), clock.seconds());
    });
    return stop_requested();
  });
}

void run_match(const CommandLine& line) {
  MatchSession match(line);
  catch_stop_signals();
  play(match);
  if (!match.is_complete()) {
    spdlog::info("Stopped. The same command with --out {} goes on.",
                 shell_quote(match.out().string()));
  }
  if (line.has("json")) return print_line(match.json_text());
  if (line.has("duplicate")) return print_duplicate(match.duplicate_results());
  print_standings(match.standings());
  if (const std::optional<SprtWatch>& sprt = match.sprt()) print_line(sprt->verdict_text());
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
