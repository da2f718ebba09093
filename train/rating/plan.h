#pragma once

#include <functional>
#include <set>

#include "match/schedule.h"
#include "train/rating/games.h"
#include "train/run/train_options.h"

namespace keima {

// Who must play whom to put some runs' generations and reference players on one scale. It plays
// only the games that are lacking, and has few networks loaded at a time.
class RatingPlan {
 public:
  // Takes a resolved engine. With an `every` of 0, it spaces the generations by itself.
  RatingPlan(RatingGames& games, EngineOptions engine, int games_per_pair, int every,
             const std::vector<CompetitorHandle>& references);

  int64_t games_to_play() const { return games_to_play_; }
  bool rates(int generation) const { return generations_.contains(generation); }
  // False if it was stopped. `should_stop` is given the number of games played so far.
  bool play(const std::function<bool(int64_t)>& should_stop);

 private:
  // A generation, which is loaded when its turn comes, or else a reference player.
  struct Entrant {
    std::string name;
    int generation = 0;
    Path network = {};
    double seconds = 0;  // Of training.
    CompetitorHandle reference = nullptr;
  };
  struct Meeting {
    MatchFolder* folder;
    Entrant a;
    Entrant b;
  };

  static std::vector<Entrant> entrants(const RunFolder& run, const std::vector<int>& generations);
  void plan_across(size_t run, const std::vector<Entrant>& landmarks, size_t other_run,
                   const std::vector<Entrant>& other_ladder);
  void plan(MatchFolder& folder, const Entrant& a, const Entrant& b);
  std::vector<Pairing> load(std::span<const Meeting> meetings) const;

  RatingGames& games_;
  EngineOptions engine_;
  int games_per_pair_;
  std::vector<Meeting> meetings_;
  std::set<int> generations_;
  int64_t games_to_play_ = 0;
};

}  // namespace keima
