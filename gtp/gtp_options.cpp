#include "gtp/gtp_options.h"

#include "engine/play_options.h"

namespace keima {

void GtpOptions::declare(Options& options) {
  options.add("gtp.lag", lag, 0, 3600,
              "Seconds that each move leaves on the clock, for delay on the way");
  options.add("gtp.clock_seconds", clock_seconds, 0, kNoLimit,
              "The most time for a move on a clock, unless play.seconds is set");
  options.add("gtp.ponder", ponder, "Think during the opponent's turn");
  options.add(
      "gtp.resign_winrate", resign_winrate, 0, 0.5,
      "Resign a game that is well behind and has stayed below this win rate. 0 never resigns");
  options.add("gtp.opening_temperature", opening_temperature, 0, 10,
              "Opening moves that are about as good as the best are drawn by visits to the power "
              "1 / this. 0 always plays the best");
  options.add_words("gtp.name", name, "The reply to `name`");
  options.add_words("gtp.version", version, "The reply to `version`, if not Keima's own");
}

void AnalysisOptions::declare(Options& options) {
  options.add("analysis.visits", visits, 1, 2'000'000'000,
              "Visits for a JSON query that gives no maxVisits");
  options.add("analysis.seconds", seconds, 0, kNoLimit,
              "Time for a JSON query that gives no maxTime");
  options.add("analysis.width", width, 0, 5,
              "How much analysis, over GTP too, favours unlikely moves: KataGo's wideRootNoise");
  options.add("analysis.playout_advantage", playout_advantage, -kMaxPlayoutAdvantage,
              kMaxPlayoutAdvantage, "As play.playout_advantage, for a JSON query");
  options.add_enum("analysis.advantage_for", advantage_for, {"black", "white", "sidetomove"},
                   "Who has that advantage: KataGo's playoutDoublingAdvantagePla");
  options.add_enum("analysis.view", view, {"black", "white", "sidetomove"},
                   "Whom the figures of JSON replies are for");
  options.add("analysis.searches", searches, 0, 4096,
              "Positions that are searched at once. 0 is two for each thread");
}

}  // namespace keima
