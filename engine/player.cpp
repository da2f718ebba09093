#include "engine/player.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/scoring.h"
#include "engine/analysis/analysis_options.h"
#include "engine/ending/dead_stones.h"
#include "engine/ending/sensible_moves.h"
#include "engine/levels.h"
#include "engine/move_timer.h"
#include "search/driver.h"

namespace keima {
namespace {

constexpr int kMostVisitsForTemperature = 100'000;
constexpr int kMostMovesFollowed = 4;
constexpr double kTreeBytesCopiedPerSecond = 3e8;  // On a slow and busy machine.
constexpr double kPollSeconds = 0.001;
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

SearchOptions search_options(const PlayerSettings& settings) {
  SearchOptions options = settings.search;
  options.always_counts = settings.ending != EndingStyle::estimated;
  return options;
}

TimeBudget move_budget(const Position& position, const Clock& clock, const PlayOptions& play) {
  const TimeBudget budget = clock.budget(position, play.lag);
  const double cap =
      clock.is_running() && play.seconds == kNoLimit ? play.clock_seconds : play.seconds;
  // Some is kept for a second search.
  return {std::min(budget.usual, 0.9 * cap), std::min(budget.most, cap)};
}

}  // namespace

Player::Player(std::shared_ptr<Evaluator> evaluator, const PlayerSettings& settings)
    : evaluator_(std::move(evaluator)),
      settings_(settings),
      search_(Position(Shape{kMinSize, kMinSize}, {}, 0), search_options(settings)),
      adviser_(settings.make_adviser ? settings.make_adviser(*evaluator_, settings.search)
                                     : std::make_unique<Adviser>()),
      game_seed_(settings.seed),
      salt_(mix(settings.seed)) {}

void Player::start_new_game(const Position& position) {
  // A large network takes seconds to prepare for a size of board, and no clock is running yet.
  if (evaluator_->capabilities(position.shape()).suits_board) evaluator_->evaluate(position);
  resignations_ = {};
  search_.reset(Position(search_.position()));
  // The first game has the seed itself, however many commands a client takes to set it up.
  if (!pending_) return;
  pending_.reset();
  game_seed_ = mix(game_seed_ + 1);
  if (settings_.play.opening_temperature > 0) salt_ = mix(game_seed_);
}

void Player::forget() {
  search_.reset(Position(search_.position()));
  salt_ = mix(salt_ + 1);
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
  if (found.position.ownership.empty()) {
    found.position.ownership = first_ownership_;
    if (callbacks.shape.view != search_.position().to_move())
      for (float& owner : found.position.ownership) owner = -owner;
  }
  callbacks.on_report(found);
}

void Player::run(const SearchCallbacks& callbacks, const std::function<bool()>& is_out_of_time) {
  // A search that can be interrupted must not pause to grow its tree. Batched games never get here.
  search_.reserve_memory();
  first_ownership_.clear();
  if (callbacks.ownership != OwnershipDetail::none && search_.visits() > 0)
    first_ownership_ = evaluator_->evaluate(search_.position()).ownership;
  const Stopwatch clock;
  double next_poll = 0;
  double next_report = callbacks.interval;
  run_search(search_, *evaluator_, {settings_.threads, settings_.play.batch_size}, [&] {
    const double now = clock.seconds();
    if (now < next_poll) return false;
    next_poll = now + kPollSeconds;
    if (now >= next_report) {
      report(callbacks);
      next_report = clock.seconds() + callbacks.interval;
    }
    return callbacks.should_stop() || is_out_of_time();
  });
  report(callbacks);
}

Decision Player::choose_move(const Position& position, const Clock& clock, MoveRequest request,
                             const SearchCallbacks& callbacks) {
  start_move(position, clock, request, callbacks);
  MoveTimer timer(budget_, pending_->stopwatch, settings_.play.early_stop);
  while (true) {
    timer.start_search(search_);
    run(callbacks, [&] { return timer.is_out_of_time(search_); });
    if (const std::optional<Decision> decision = finish_search()) return *decision;
  }
}

void Player::start_move(const Position& position, const Clock& clock, MoveRequest request,
                        const SearchCallbacks& callbacks) {
  const PlayOptions& play = settings_.play;
  Pending& pending = pending_.emplace(
      request, mix(mix(game_seed_, position.move_count()), position.board().hash()));
  budget_ = move_budget(position, clock, play);

  const bool cleans_up = request == MoveRequest::clean_up && pass_move(position) == Move::pass();
  Position seen = cleans_up ? as_capture_game(position) : position;
  pending.advised = adviser_->move(
      seen,
      {std::min(play.visit_limit(), kMostVisitsForTemperature),
       {settings_.threads, play.batch_size},
       [&] { return callbacks.should_stop() || pending.stopwatch.seconds() >= budget_.usual; }});
  // The opponent's pass ended the game once already.
  if (cleans_up && seen.is_over()) seen.resume();
  follow(seen, budget_.usual);
  SearchPlan plan = plan_move(seen, clock, callbacks);
  // What pondering or analysis has found would make a level stronger.
  if (play.level < kFullLevel && search_.visits() > plan.visits) search_.reset(seen);
  if (pending.advised || settings_.ending != EndingStyle::estimated || !adviser_->ends_as_go(seen))
    return search_.start(std::move(plan));
  pending.pass_check.emplace(search_, *evaluator_, std::move(plan), cleans_up);
}

SearchPlan Player::plan_move(const Position& position, const Clock& clock,
                             const SearchCallbacks& callbacks) {
  const PlayOptions& play = settings_.play;
  SearchPlan plan = plan_for(callbacks);
  // Two copies of a network must not see the same symmetries, or each would foresee the other.
  plan.salt = salt_for(position.to_move());
  plan.seed = pending_->random.next();
  if (pending_->advised) {
    plan.visits = 1;
    return plan;
  }
  const bool is_on_clock =
      clock.is_running() && settings_.clock_lifts_visits && budget_.most != kNoLimit;
  if (!is_on_clock) plan.visits = play.visit_limit();
  plan.prunes = callbacks.prunes;
  plan.root.stops_early = play.early_stop;
  if (settings_.plays_at_random) {
    plan.root.temperature = 1;
    plan.moves = sensible_moves(position);
  }
  if (settings_.ending == EndingStyle::played_out) plan.moves = moves_to_play_out(position);
  hold_to_level(play.level, position, *evaluator_, pending_->random, plan);
  return plan;
}

std::optional<Decision> Player::finish_search() {
  Pending& pending = pending_.value();
  if (pending.advised) {
    const Value black = search_.tree()[Tree::kRoot].value();
    const bool is_black = search_.position().to_move() == Color::black;
    return decide(*pending.advised, is_black ? black : black.for_opponent(), 1);
  }
  const auto is_hurried = [&] {
    return pending.stopwatch.seconds() >= (budget_.usual + budget_.most) / 2;
  };
  const std::optional<SearchResult> result =
      pending.pass_check ? pending.pass_check->conclude(is_hurried) : search_.result();
  if (!result) return std::nullopt;
  return decide(varied(result->move), result->value, result->visits);
}

Decision Player::decide(Move move, const Value& value, int visits) {
  const Position& position = search_.position();
  const PlayOptions& play = settings_.play;
  Decision decision{move, value, visits};
  if (pending_->request != MoveRequest::play) return decision;
  decision.resigns =
      position.winner() == opponent(position.to_move()) ||
      (may_resign_at(play.level) && !position.plays_for_points() &&
       resignation(position.to_move()).should_resign(position, value, play.resign_winrate));
  return decision;
}

// In the opening, it draws one of the moves that are about as good as the best.
Move Player::varied(Move best) {
  const Position& position = search_.position();
  const double temperature = settings_.play.opening_temperature;
  const int stones =
      position.board().stone_count(Color::black) + position.board().stone_count(Color::white);
  if (temperature == 0 || stones * kPointsPerOpeningMove >= position.shape().area()) return best;
  const std::vector<MoveInfo> moves = make_report(search_, {.view = position.to_move()}).moves;
  if (moves.empty() || moves[0].move != best) return best;
  std::vector<float> weights;
  for (const MoveInfo& each : moves) {
    const double share = std::min(1.0, static_cast<double>(each.visits) / moves[0].visits);
    const bool is_sound =
        share >= kOpeningVisitShare && each.utility >= moves[0].utility - 2 * kOpeningWinrateSlack;
    weights.push_back(is_sound ? static_cast<float>(std::pow(share, 1 / temperature)) : 0);
  }
  return moves[pending_->random.pick(weights)].move;
}

void Player::analyse(const Position& position, const SearchCallbacks& callbacks) {
  follow(position, kNoLimit);
  SearchPlan plan = plan_for(callbacks);
  // Pruning cannot be interrupted, and a move may be due at any moment of pondering.
  plan.prunes = callbacks.on_report != nullptr;
  // Pondering is done on the opponent's turn.
  if (!callbacks.on_report) {
    plan.playout_advantage = -plan.playout_advantage;
    plan.salt = salt_for(opponent(position.to_move()));
  }
  plan.root.prior_temperature = prior_temperature(settings_.analysis_width);
  search_.start(std::move(plan));
  run(callbacks, [] { return false; });
}

void Player::ponder(const Position& position, const std::function<bool()>& should_stop) {
  analyse(position, {should_stop});
}

double Player::temperature(const Position& position, std::optional<int> visits,
                           const std::function<bool()>& should_stop) {
  const PlayOptions& play = settings_.play;
  const Stopwatch clock;
  return adviser_->temperature(
      position, {visits.value_or(std::min(play.visit_limit(), kMostVisitsForTemperature)),
                 {settings_.threads, play.batch_size},
                 [&] { return should_stop() || clock.seconds() >= play.seconds; }});
}

const std::vector<Move>& Player::removed_stones(const Position& position) {
  if (counted_ == position) return removed_;
  const Stopwatch clock;
  const auto is_late = [&] { return clock.seconds() > settings_.count_seconds; };
  if (!position.rules().removes_dead_stones) {
    removed_.clear();
  } else if (settings_.ending == EndingStyle::estimated) {
    removed_ = estimate_dead_stones(position, *evaluator_, is_late).dead;
  } else {
    removed_ = provably_dead(position);
  }
  counted_ = position;
  return removed_;
}

}  // namespace keima
