#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "base/stopwatch.h"
#include "engine/adviser.h"
#include "engine/clock.h"
#include "engine/pass_check.h"
#include "engine/play_options.h"
#include "engine/resignation.h"
#include "search/report.h"

namespace keima {

// How a Player ends a game.
enum class EndingStyle : uint8_t {
  // It checks its passes and last moves against its estimate of the dead stones.
  estimated,
  // It takes every stone as alive that is not provably dead. This suits a player with no network.
  counted,
  // As `counted`, but it passes only when no neutral point is left. This needs area rules.
  played_out,
};

struct PlayerSettings {
  PlayOptions play = {};
  bool clock_lifts_visits = true;  // It is false if the user has asked for a limit on visits.
  SearchOptions search = {};
  EndingStyle ending = EndingStyle::estimated;
  bool plays_at_random = false;  // It draws a move that fills no eye, by the search's policy.
  double analysis_width = 0;
  double count_seconds = 10;  // The most that estimating the dead stones may take.
  int threads = 1;
  uint64_t seed = 0;
  AdviserFactory make_adviser = nullptr;  // Without one, it has the default Adviser.
};

// How a search is followed from outside. One thread at a time calls these.
struct SearchCallbacks {
  std::function<bool()> should_stop = [] { return false; };
  // It is called every `interval` seconds, and at the end of each search.
  std::function<void(const SearchReport&)> on_report = nullptr;
  double interval = kNoLimit;
  ReportShape shape = {};
  OwnershipDetail ownership = OwnershipDetail::none;
  MoveBans bans = {};
  int visits = 2'000'000'000;
  // Whether the search for a move prunes a full tree, which cannot be interrupted, or ends there.
  bool prunes = false;
};

enum class MoveRequest : uint8_t {
  play,      // Only this one can lead to a resignation.
  clean_up,  // The Player captures the opponent's dead stones before it passes.
  suggest,   // The move may not be played.
};

struct Decision {
  Move move;
  Value value;
  int visits = 0;
  bool resigns = false;
};

// Chooses the moves of GTP, the browser board, matches and Python, and analyses for review. It is
// handed positions, and keeps its tree while they follow from one another. With one thread and no
// limit on time, its moves depend only on its evaluator, its settings and the positions so far.
class Player {
 public:
  Player(std::shared_ptr<Evaluator> evaluator, const PlayerSettings& settings);

  // All but `search`, `ending`, `seed` and `make_adviser` may be changed between moves.
  PlayerSettings& settings() { return settings_; }
  Evaluator& evaluator() { return *evaluator_; }
  const Adviser& adviser() const { return *adviser_; }
  void start_new_game(const Position& position);
  // Drops the tree, and draws new symmetries.
  void forget();

  Decision choose_move(const Position& position, const Clock& clock, MoveRequest request,
                       const SearchCallbacks& callbacks = {});
  Resignation& resignation(Color color) { return resignations_[static_cast<int>(color)]; }

  // These are the steps of `choose_move`, for a caller that batches the searches of many Players.
  // It runs `search()` to its end after `start_move`, and again whenever `finish_search` gives
  // nothing.
  void start_move(const Position& position, const Clock& clock, MoveRequest request,
                  const SearchCallbacks& callbacks = {});
  Search& search() { return search_; }
  std::optional<Decision> finish_search();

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
  // The move that is being chosen.
  struct Pending {
    Pending(MoveRequest kind, uint64_t seed) : request(kind), random(seed) {}

    MoveRequest request;
    Random random;
    Stopwatch stopwatch;
    std::optional<Move> advised;  // It was found without a search.
    std::optional<PassCheck> pass_check;
  };

  void follow(const Position& position, double seconds);
  uint64_t salt_for(Color own) const { return mix(salt_, static_cast<int>(own)); }
  SearchPlan plan_for(const SearchCallbacks& callbacks) const;
  SearchPlan plan_move(const Position& position, const Clock& clock,
                       const SearchCallbacks& callbacks);
  Decision decide(Move move, const Value& value, int visits);
  Move varied(Move best);
  void run(const SearchCallbacks& callbacks, const std::function<bool()>& is_out_of_time);
  void report(const SearchCallbacks& callbacks);

  std::shared_ptr<Evaluator> evaluator_;
  PlayerSettings settings_;
  Search search_;
  std::unique_ptr<Adviser> adviser_;
  uint64_t game_seed_;
  uint64_t salt_;
  TimeBudget budget_;
  std::optional<Pending> pending_;  // It is empty until the first move of a game.
  std::array<Resignation, 2> resignations_;
  std::vector<float> first_ownership_;  // The network's own, for a search that adds no visit.
  std::optional<Position> counted_;
  std::vector<Move> removed_;
};

}  // namespace keima
