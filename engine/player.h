#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "engine/clock.h"
#include "engine/coupon_play.h"
#include "engine/ending/dead_stones.h"
#include "engine/play_options.h"
#include "engine/resignation.h"
#include "gtp/gtp_options.h"
#include "search/report.h"

namespace keima {

struct PlayerSettings {
  PlayOptions play;
  bool clock_lifts_visits = true;  // Unless the user has asked for that limit.
  SearchOptions search;
  GtpOptions gtp;
  double analysis_width = 0;
  double count_seconds = 10;             // The most that judging dead stones may take.
  bool takes_playout_advantage = false;  // The engine sets it from its network.
  int threads = 1;
  uint64_t seed = 0;
  OracleMaker make_oracle = nullptr;
};

// How a search is followed from outside. One thread at a time calls these.
struct SearchCallbacks {
  std::function<bool()> should_stop = [] { return false; };
  // Every `interval` seconds, and at the end.
  std::function<void(const SearchReport&)> on_report = nullptr;
  double interval = kNoLimit;
  ReportShape shape = {};
  OwnershipDetail ownership = OwnershipDetail::none;
  MoveBans bans = {};
  int visits = 2'000'000'000;
};

struct Decision {
  Move move;
  Value value;
  int visits = 0;
};

// The thinking of one player. It is handed positions, and keeps what it has learnt while they
// follow from one another.
class Player {
 public:
  Player(std::shared_ptr<Evaluator> evaluator, const PlayerSettings& settings);

  // All but `search` and `make_oracle` may be changed at any time.
  PlayerSettings& settings() { return settings_; }
  Evaluator& evaluator() { return *evaluator_; }
  void start_new_game(const Position& position);
  // Drops the tree, and draws new symmetries.
  void forget();

  // With `cleans_up`, it captures the opponent's dead stones before it passes.
  Decision choose_move(const Position& position, const Clock& clock, bool cleans_up,
                       const SearchCallbacks& callbacks);
  bool should_resign(const Position& position, const Decision& decision);
  Resignation& resignation(Color player) { return resignations_[static_cast<int>(player)]; }
  // These two go on until they are stopped, or have the visits asked for.
  void analyse(const Position& position, const SearchCallbacks& callbacks);
  void ponder(const Position& position, const std::function<bool()>& should_stop);

  // The size of the biggest move. With no visits given, it takes the effort of a move.
  double temperature(
      const Position& position, std::optional<int> visits = {},
      const std::function<bool()>& should_stop = [] { return false; });

  // Those that the count removes: none, under rules that take every stone as alive.
  const std::vector<Move>& removed_stones(const Position& position);

 private:
  void follow(const Position& position, double seconds);
  SearchPlan plan_for(const SearchCallbacks& callbacks) const;
  void run(const SearchCallbacks& callbacks, const std::function<bool()>& is_done);
  void report(const SearchCallbacks& callbacks);
  Move varied(const SearchResult& result);

  std::shared_ptr<Evaluator> evaluator_;
  PlayerSettings settings_;
  Search search_;
  CouponAdviser adviser_;
  Random random_;
  uint64_t salt_;
  std::array<Resignation, 2> resignations_;
  std::vector<float> first_ownership_;  // The network's own, for a search that adds no visit.
  std::optional<Position> judged_;
  std::vector<Move> removed_;
};

}  // namespace keima
