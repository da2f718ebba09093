#pragma once

#include <deque>
#include <mutex>
#include <optional>

#include "match/match_folder.h"
#include "match/openings.h"

namespace keima {

// `a` has Black in the first game of each round.
struct Pairing {
  CompetitorHandle a;
  CompetitorHandle b;
  int64_t games = 0;
  int board = 0;  // From 1, for a single game from that position of the book.
};

// One game to be played.
struct Fixture {
  CompetitorHandle black;
  CompetitorHandle white;
  int round = 0;
  SgfGame opening;
  uint64_t seed = 0;

  const Competitor& player(Color color) const { return color == Color::black ? *black : *white; }
};

// The games that a folder lacks. A game depends on the conditions, the two names and its round
// alone, so a match can stop, grow and take in new players. The conditions and the folder must
// outlive it.
class Schedule {
 public:
  Schedule(const Conditions& conditions, const std::vector<Pairing>& pairings,
           const MatchFolder& folder);

  // Any thread may call it.
  std::optional<Fixture> next();
  // How many games it gives in all.
  int64_t size() const { return size_; }

 private:
  struct Series {
    Pairing pairing;
    Openings openings;
    int rounds_dealt = 0;
  };

  // False if the folder has that game.
  bool deal(const CompetitorHandle& black, const CompetitorHandle& white, int round,
            const SgfGame& opening);
  void deal_round(Series& series);

  uint64_t seed_;
  const MatchFolder& folder_;
  std::vector<Series> series_;
  int64_t size_ = 0;
  std::mutex mutex_;
  size_t turn_ = 0;
  std::deque<Fixture> dealt_;
};

}  // namespace keima
