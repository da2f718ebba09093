#include "engine/player.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/stopwatch.h"
#include "core/scoring.h"
#include "core/variants/coupons.h"
#include "engine/levels.h"
#include "engine/pass_check.h"
#include "search/early_stop.h"
#include "search/parallel_search.h"

namespace keima {
namespace {

constexpr int kMostVisitsForTemperature = 100'000;
constexpr int kMostMovesFollowed = 4;
constexpr double kTreeBytesCopiedPerSecond = 3e8;  // On a slow and busy machine.
constexpr double kLookSeconds = 0.001;
constexpr double kBatchMemory = 0.9;
// Judging whether the game is nearly over takes two evaluations, which a large network makes felt.
constexpr double kBatchesToConclude = 2;
constexpr int kPointsPerOpeningMove = 16;
constexpr float kOpeningWinrateSlack = 0.025F;
constexpr double kOpeningVisitShare = 0.15;

// The moves that lead from one position to the other, if there are a few that do.
std::optional<std::vector<Move>> moves_between(Position from, const Position& to) {
  const int count = to.move_count() - from.move_count();
  if (count < 0 || count > kMostMovesFollowed || from.shape() != to.shape()) return std::nullopt;
  std::vector<Move> moves;
  for (int age = count - 1; age >= 0; --age) {
    moves.push_back(to.recent_move(age).value());
    if (!from.is_legal(moves.back())) return std::nullopt;
    from.play(moves.back());
  }
  return from == to ? std::optional(moves) : std::nullopt;
}

}  // namespace

Player::Player(std::shared_ptr<Evaluator> evaluator, const PlayerSettings& settings)
    : evaluator_(std::move(evaluator)),
      settings_(settings),
      search_(Position(Shape{kMinSize, kMinSize}, {}, 0), settings.search),
      adviser_(*evaluator_, settings.search, settings.make_oracle),
      random_(settings.seed),
      salt_(random_.next()) {
  search_.reserve_memory();
  settings_.takes_playout_advantage =
      evaluator_->capabilities(search_.position().shape()).takes_playout_advantage;
}

void Player::start_new_game(const Position& position) {
  // A large network takes seconds to prepare for a size of board, and no clock is running yet.
  if (evaluator_->capabilities(position.shape()).suits_board) evaluator_->evaluate(position);
  resignations_ = {};
  search_.reset(Position(search_.position()));
  if (settings_.gtp.opening_temperature > 0) salt_ = random_.next();
}

void Player::forget() {
  search_.reset(Position(search_.position()));
  salt_ = random_.next();
}

void Player::follow(const Position& position, double seconds) {
  const std::optional<std::vector<Move>> moves = moves_between(search_.position(), position);
  const double copying = static_cast<double>(search_.tree().bytes()) / kTreeBytesCopiedPerSecond;
  if (!moves || copying > seconds / 2) return search_.reset(position);
  for (const Move move : *moves) search_.play(move);
}

SearchPlan Player::plan_for(const SearchCallbacks& callbacks) const {
  SearchPlan plan;
  plan.visits = callbacks.visits;
  plan.salt = salt_;
  plan.bans = callbacks.bans;
  plan.ownership = callbacks.ownership;
  plan.playout_advantage = settings_.play.playout_advantage;
  return plan;
}

void Player::report(const SearchCallbacks& callbacks) {
  if (!callbacks.on_report || search_.root() == nullptr) return;
  SearchReport found = make_report(search_, callbacks.shape);
  if (found.position.ownership.empty()) found.position.ownership = first_ownership_;
  callbacks.on_report(found);
}

void Player::run(const SearchCallbacks& callbacks, const std::function<bool()>& is_done) {
  first_ownership_.clear();
  if (callbacks.ownership != OwnershipDetail::none)
    first_ownership_ = evaluator_->evaluate(search_.position()).ownership;
  const Stopwatch clock;
  double next_look = 0;
  double next_report = callbacks.interval;
  run_search(search_, *evaluator_, {settings_.threads, settings_.play.batch_size}, [&] {
    const double now = clock.seconds();
    if (now < next_look) return false;
    next_look = now + kLookSeconds;
    if (now >= next_report) {
      report(callbacks);
      next_report = clock.seconds() + callbacks.interval;
    }
    return callbacks.should_stop() || is_done();
  });
}

Decision Player::choose_move(const Position& position, const Clock& clock, bool cleans_up,
                             const SearchCallbacks& callbacks) {
  const Stopwatch stopwatch;
  const PlayOptions& play = settings_.play;
  TimeBudget budget = clock.budget(position, settings_.gtp.lag);
  const double cap =
      clock.is_running() && play.seconds == kNoLimit ? settings_.gtp.clock_seconds : play.seconds;
  // Some is kept for a second search.
  budget = {std::min(budget.usual, 0.9 * cap), std::min(budget.most, cap)};

  cleans_up &= !coupons_of(position).any_left();
  Position seen = cleans_up ? as_capture_game(position) : position;
  const CouponAdviser::Effort effort{
      std::min(play.visit_limit(), kMostVisitsForTemperature),
      {settings_.threads, play.batch_size},
      [&] { return callbacks.should_stop() || stopwatch.seconds() >= budget.usual; }};
  if (const std::optional<Move> advised = adviser_.move(seen, effort))
    return {*advised, evaluator_->evaluate(seen).value, 1};
  // The opponent's pass ended the game once already.
  if (cleans_up && seen.is_over()) seen.resume();
  follow(seen, budget.usual);
  SearchPlan plan = plan_for(callbacks);
  const bool is_on_clock =
      clock.is_running() && settings_.clock_lifts_visits && budget.most != kNoLimit;
  if (!is_on_clock) plan.visits = play.visit_limit();
  hold_to_level(play.level, seen, *evaluator_, random_, plan);
  // What pondering or analysis has found would make a level stronger.
  if (play.level < kFullLevel && search_.visits() > plan.visits) search_.reset(seen);
  const int visit_limit = plan.visits;
  PassCheck pass_check(search_, *evaluator_, std::move(plan), cleans_up);

  std::optional<SearchResult> result;
  double batch_seconds = 0;
  for (double end = budget.usual; !result;
       end = std::min(budget.most, stopwatch.seconds() + budget.usual)) {
    const Stopwatch searching;
    const int visits_before = search_.visits();
    double last_look = 0;
    run(callbacks, [&] {
      // A batch that is started must be waited for, and recent ones show how long that takes.
      const double since_last_look =
          searching.seconds() - std::exchange(last_look, searching.seconds());
      batch_seconds = std::max(since_last_look, kBatchMemory * batch_seconds);
      const double left = std::min(end, budget.most - kBatchesToConclude * batch_seconds) -
                          stopwatch.seconds() - batch_seconds;
      const int visits = search_.visits() - visits_before;
      // The rate means little at first, and rises as the cache fills.
      const double in_time = visits < 50 ? kNoLimit : 1.2 * left * visits / searching.seconds();
      return left <= 0 || is_decided(search_, std::min<double>(in_time, visit_limit - visits));
    });
    result = pass_check.conclude(
        [&] { return stopwatch.seconds() >= (budget.usual + budget.most) / 2; });
  }
  report(callbacks);
  return {varied(*result), result->value, result->visits};
}

Move Player::varied(const SearchResult& result) {
  const Position& position = search_.position();
  const double temperature = settings_.gtp.opening_temperature;
  const int stones =
      position.board().stone_count(Color::black) + position.board().stone_count(Color::white);
  if (temperature == 0 || stones * kPointsPerOpeningMove >= position.shape().area())
    return result.move;
  const std::vector<MoveInfo> moves = make_report(search_, {.view = position.to_move()}).moves;
  if (moves.empty() || moves[0].move != result.move) return result.move;
  std::vector<float> weights;
  for (const MoveInfo& each : moves) {
    const double share = std::min(1.0, static_cast<double>(each.visits) / moves[0].visits);
    const bool is_sound =
        share >= kOpeningVisitShare && each.utility >= moves[0].utility - 2 * kOpeningWinrateSlack;
    weights.push_back(is_sound ? static_cast<float>(std::pow(share, 1 / temperature)) : 0);
  }
  return moves[random_.pick(weights)].move;
}

bool Player::should_resign(const Position& position, const Decision& decision) {
  if (position.winner() == opponent(position.to_move())) return true;
  return may_resign_at(settings_.play.level) && !coupons_of(position).in_use() &&
         resignation(position.to_move())
             .should_resign(position, decision.value, settings_.gtp.resign_winrate);
}

void Player::analyse(const Position& position, const SearchCallbacks& callbacks) {
  follow(position, kNoLimit);
  SearchPlan plan = plan_for(callbacks);
  // Pruning cannot be interrupted, and a move may be due at any moment of pondering.
  plan.prunes = callbacks.on_report != nullptr;
  // Pondering is done on the opponent's turn.
  if (!callbacks.on_report) plan.playout_advantage = -plan.playout_advantage;
  plan.root.prior_temperature = prior_temperature(settings_.analysis_width);
  search_.start(std::move(plan));
  run(callbacks, [] { return false; });
  report(callbacks);
}

void Player::ponder(const Position& position, const std::function<bool()>& should_stop) {
  analyse(position, {should_stop});
}

double Player::temperature(const Position& position, std::optional<int> visits,
                           const std::function<bool()>& should_stop) {
  const PlayOptions& play = settings_.play;
  const Stopwatch clock;
  return adviser_.temperature(
      position, {visits.value_or(std::min(play.visit_limit(), kMostVisitsForTemperature)),
                 {settings_.threads, play.batch_size},
                 [&] { return should_stop() || clock.seconds() >= play.seconds; }});
}

const std::vector<Move>& Player::removed_stones(const Position& position) {
  if (judged_ == position) return removed_;
  removed_.clear();
  const Stopwatch clock;
  if (position.rules().removes_dead_stones)
    removed_ = judge(position, *evaluator_, [&] {
                 return clock.seconds() > settings_.count_seconds;
               }).dead;
  judged_ = position;
  return removed_;
}

}  // namespace keima
