#pragma once

#include <deque>
#include <map>

#include "match/match_folder.h"
#include "match/rating/standings.h"
#include "train/run/run_folder.h"

namespace keima {

struct RatedRun {
  RunFolder folder;
  std::string name;
  std::map<int, std::string> players = {};  // Each rated generation's name in the standings.
  std::optional<EloEstimate> lead = {};     // Of its last one over the first run's last.
};

// One or more runs, and any other players, on one scale.
struct RatedRuns {
  std::vector<RatedRun> runs = {};
  Standings standings = {};
  GameSpec game;
  int visits = 0;

  // Null unless games join the generation to the anchor.
  const Rating* find(const RatedRun& run, int generation) const;
  // A sentence on the run's lead, or nothing if it has none.
  std::string lead_text(const RatedRun& run) const;
};

// The games that some runs hold for rating their generations, under one set of conditions.
class RatingGames {
 public:
  // Reads them, and writes nothing.
  RatingGames(const std::vector<RunFolder>& runs, Conditions conditions, int visits);

  const Conditions& conditions() const { return conditions_; }
  int visits() const { return visits_; }
  size_t run_count() const { return runs_.size(); }
  const RunFolder& run(size_t index) const { return runs_[index].folder; }
  // Of a run's generations among themselves, and against reference players.
  MatchFolder& within(size_t index) { return runs_[index].within; }
  // Against the generations of other runs.
  MatchFolder& across(size_t index) { return runs_[index].across; }

  // The stored names of the generations that have played, but for any that was replaced since.
  std::map<int, std::string> rated_generations(size_t index) const;
  // Generations are named "gen12", or "RUN/gen12" among several runs. With no name, the anchor is
  // the first run's first generation.
  RatedRuns rate(std::vector<GameResult> other_results = {}, Anchor anchor = {}) const;

 private:
  struct Run {
    Run(const RunFolder& run, const std::string& name, const Conditions& conditions)
        : folder(run),
          within(run.ratings() / name, conditions),
          across(run.ratings() / (name + "-across"), conditions) {}

    RunFolder folder;
    MatchFolder within;
    MatchFolder across;
  };

  std::string run_name(size_t index) const;

  Conditions conditions_;
  int visits_;
  std::deque<Run> runs_;
};

}  // namespace keima
