#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "match/game_result.h"
#include "match/rating/elo.h"
#include "match/rating/margin.h"

namespace keima {

// The player whose rating is given. With no name, it is the one with the most games.
struct Anchor {
  std::string name;
  double elo = 0;
};

struct Rating {
  std::string name;
  EloEstimate estimate;  // Against its group's anchor.
  int group = 0;         // The anchor's is 0. Any other has its busiest player at 0 Elo.
  int64_t games = 0;
  double points = 0;
  int64_t forfeits = 0;
  std::optional<double> superiority_to_next;
  int index = 0;  // In the fit.
};

// As `a` sees it.
struct PairScore {
  std::string a;
  std::string b;
  int64_t wins = 0;
  int64_t losses = 0;
  int64_t draws = 0;
  int64_t distinct = 0;  // Games that differ, even under a symmetry.
  double superiority = 0;
  MarginSums leads;

  int64_t games() const { return wins + losses + draws; }
  double points() const { return static_cast<double>(wins) + static_cast<double>(draws) / 2; }
};

struct Standings {
  std::vector<Rating> ratings;  // Group by group, best first.
  std::vector<PairScore> pairs;
  std::string anchor;
  int groups = 0;
  int64_t games = 0;
  int64_t distinct = 0;
  EloEstimate black_advantage;
  std::shared_ptr<const EloFit> fit;

  const Rating* find(const std::string& name) const;
  // Of two players in one group. Against a far anchor, their own intervals are mostly an error that
  // they share, which this leaves out.
  EloEstimate difference(const Rating& player, const Rating& other) const {
    return fit->difference(player.index, other.index);
  }
};

// The players are `names`, even with no games, and then any others in the results. That order
// decides who is `a` in a pair. Throws if the anchor is none of them.
Standings make_standings(std::span<const GameResult> results, const std::vector<std::string>& names,
                         const Anchor& anchor);

}  // namespace keima
