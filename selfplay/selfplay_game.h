#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "search/scheduler.h"
#include "selfplay/game_record.h"
#include "selfplay/game_start.h"
#include "selfplay/selfplay_options.h"

namespace keima {

struct NamedNetwork {
  std::string name;
  std::shared_ptr<Evaluator> evaluator;
  double effort = 1;          // Multiplies the visits.
  int64_t run_rows = kNoRun;  // They choose the board.
};

// All that self-play sees of the world. The source is asked before every move.
using NetworkSource = std::function<NamedNetwork()>;
using GameSink = std::function<void(const GameRecord&)>;

// The settings, source and sink must outlive the game.
class SelfplayGame final : public ScheduledGame {
 public:
  SelfplayGame(const SelfplaySettings& settings, uint64_t seed, const NetworkSource& source,
               const GameSink& sink);
  // Goes on with a game that `unfinished` gave, on its own board and under its own rules.
  SelfplayGame(const SelfplaySettings& settings, GameRecord unfinished, const NetworkSource& source,
               const GameSink& sink);

  // The moves so far, with no result. Nothing until a searched move has been played.
  std::optional<GameRecord> unfinished() const;

  Search& search() override { return search_; }
  Evaluator& evaluator() override { return *evaluator_; }
  bool play_move() override;

 private:
  void set_up();
  void start_search();
  SearchPlan plan_effort(double run_effort);
  float weight_of(const SearchResult& result) const;
  bool is_decided() const;
  bool play_out(Move move);
  bool is_at_limit() const;

  const SelfplayOptions& options_;
  const NetworkSource& source_;
  const GameSink& sink_;
  Random random_;
  GameStart start_;
  GameRecord record_;
  Search search_;
  std::shared_ptr<Evaluator> evaluator_;
  int weighings_left_;  // Searches that only look for the fair komi.
  FairKomi fair_komi_;
  bool is_trained_on_ = true;      // The move that is being searched.
  std::optional<Position> ended_;  // The game's last position, during a play-out.
};

}  // namespace keima
