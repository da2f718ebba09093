#include "match/thinker.h"

#include "core/scoring.h"
#include "engine/ending/dead_stones.h"
#include "engine/levels.h"
#include "match/baselines.h"

namespace keima {
namespace {

constexpr int kMostVisitsForABid = 1600;

// Under territory rules, capturing dead stones would cost points.
bool plays_out(const Competitor& player, const Rules& rules) {
  return player.thinking.plays_out && !rules.counts_territory();
}

bool judges_endings(const Competitor& player, const Rules& rules) {
  return player.kind == Competitor::Kind::network && !plays_out(player, rules);
}

SearchOptions search_options(const Competitor& player, const Rules& rules) {
  SearchOptions options = player.thinking.search;
  options.always_counts = !judges_endings(player, rules);
  // One rollout says nothing of a move.
  if (player.kind != Competitor::Kind::network) options.visit_worth = kNoLimit;
  return options;
}

}  // namespace

Thinker::Thinker(const Competitor& player, const Position& start, uint64_t seed)
    : player_(player),
      random_(seed),
      salt_(random_.next()),
      search_(start, search_options(player, start.rules())),
      adviser_(evaluator(), player.thinking.search, player.thinking.make_oracle) {}

void Thinker::start_move(bool cleans_up) {
  if (cleans_up && search_.position().rules().removes_dead_stones) {
    Position resumed = as_capture_game(search_.position());
    resumed.resume();
    search_.reset(resumed);
  }
  SearchPlan plan;
  plan.visits = player_.thinking.play.visit_limit();
  advised_ = adviser_.move(search_.position(), {std::min(plan.visits, kMostVisitsForABid)});
  if (advised_) plan.visits = 1;
  if (player_.kind == Competitor::Kind::random) {
    // With one visit, this draws the move from the even policy.
    plan.root.temperature = 1;
    plan.moves = sensible_moves(search_.position());
  }
  if (plays_out(player_, search_.position().rules()))
    plan.moves = moves_to_play_out(search_.position());
  plan.playout_advantage = player_.thinking.play.playout_advantage;
  plan.salt = salt_;
  plan.seed = random_.next();
  hold_to_level(player_.thinking.play.level, search_.position(), evaluator(), random_, plan);
  pass_check_.emplace(search_, evaluator(), std::move(plan), cleans_up);
}

std::optional<Move> Thinker::finish_search(const std::function<bool()>& is_hurried) {
  if (advised_) return advised_;
  if (!judges_endings(player_, search_.position().rules())) return search_.result().move;
  const std::optional<SearchResult> result = pass_check_.value().conclude(is_hurried);
  return result ? std::optional(result->move) : std::nullopt;
}

std::vector<Move> Thinker::dead_stones() const {
  if (!judges_endings(player_, search_.position().rules()))
    return provably_dead(search_.position());
  return judge(search_.position(), evaluator()).dead;
}

}  // namespace keima
