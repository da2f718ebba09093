#include "engine/analysis/analysis_options.h"

#include "engine/play_options.h"

namespace keima {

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
