#include "engine/review/game_review.h"

#include <array>
#include <cmath>
#include <deque>
#include <map>
#include <ranges>

#include "base/error.h"
#include "core/scoring.h"
#include "engine/ending/finished_game.h"

namespace keima {
namespace {

// Points alone miss the slip that decides a close game, and win rate all that follows a decision.
constexpr float kPointsForAWin = 10;
constexpr int kSecondLook = 4;
constexpr int kBetterLineLength = 8;

class Reviewer {
 public:
  Reviewer(Player& player, const ReviewOptions& options, const ReviewCallbacks& callbacks)
      : player_(player), options_(options), callbacks_(callbacks) {}

  void add(const Position& position, Turn turn, int number, bool is_last, bool closes_game) {
    // Set-up or play out of turn may come between two moves.
    if (stages_.empty() || !(stages_.back().position == position)) add_stage(position, false);
    Stage& before = stages_.back();
    Position next = position;
    next.play(turn.move);
    steps_.push_back({{number, turn, {}}, &before, &add_stage(next, is_last), closes_game});

    if (callbacks_.with_temperature)
      steps_.back().review.temperature =
          player_.temperature(next, options_.visits, callbacks_.should_stop);

    // A move can seem sound until its reply proves to be no mistake, so verdicts travel backwards.
    for (auto step = steps_.rbegin(); step != steps_.rend(); ++step) {
      const Value old = step->before->best.value;
      check_for_mistake(*step);
      if (callbacks_.should_stop()) return;
      callbacks_.on_move(step->review);
      if (step->before->best.value == old) return;
    }
  }

  std::vector<MoveReview> reviews() const {
    std::vector<MoveReview> all;
    all.reserve(steps_.size());
    for (const Step& step : steps_) all.push_back(step.review);
    return all;
  }

 private:
  struct Stage {
    Position position;
    MoveInfo best = {};  // Black's figures.
    bool is_settled = false;
    // Of a finished game. It is shown, but mistakes are found by comparing estimates.
    std::optional<FinalCount> count = {};
  };

  struct Step {
    MoveReview review;
    Stage* before;
    Stage* after;
    bool closes_game;  // It is one of the final passes.
    std::optional<MoveInfo> alternative = {};

    // A count and an estimate differ by points that no pass has lost.
    Mistake against(const MoveInfo& other) const {
      const auto side = static_cast<float>(sign(review.turn.player));
      const Value& played = after->best.value;
      const float winrate = side * (other.value.winrate() - played.winrate());
      const float points = side * (other.value.score - played.score);
      return {other.line, other.value, winrate, points,
              (closes_game ? 0 : points) + kPointsForAWin * winrate};
    }
  };

  Stage& add_stage(const Position& position, bool is_last) {
    Stage& stage = stages_.emplace_back(Stage{position});
    stage.is_settled = position.winner() ||
                       (is_last && position.is_over() && !position.rules().removes_dead_stones);
    if (stage.is_settled) {
      stage.best.value = Value::of_result(score(position));
    } else {
      stage.best = search(position, options_.visits);
      if (is_last) stage.count = count_if_finished(player_, position, {callbacks_.should_stop});
    }
    return stage;
  }

  MoveInfo search(Position position, int visits, MoveBans bans = {}) {
    if (!player_.adviser().can_search(position)) {
      const Value value = player_.evaluator().evaluate(position).value;
      return {.move = Move::pass(),
              .value = position.to_move() == Color::black ? value : value.for_opponent()};
    }
    if (position.is_over()) position.resume();
    MoveInfo best;
    const auto keep = [&](const SearchReport& report) {
      best = report.moves.empty() ? report.position : report.moves.front();
    };
    player_.analyse(position, {.should_stop = callbacks_.should_stop,
                               .on_report = keep,
                               .shape = {.max_moves = 1, .line_length = kBetterLineLength},
                               .bans = std::move(bans),
                               .visits = visits});
    return best;
  }

  // A move that turns out much worse or better than the search expected is weighed against the
  // best other move, with a deeper search of each.
  void check_for_mistake(Step& step) {
    const auto [player, move] = step.review.turn;
    Stage& before = *step.before;
    Stage& after = *step.after;
    if (!step.alternative && player_.adviser().can_compare_moves(before.position) &&
        std::abs(step.against(before.best).cost) >= options_.mistake_cost) {
      if (!after.is_settled) after.best = search(after.position, kSecondLook * options_.visits);
      MoveBans bans;
      bans.avoid(before.position.shape(), player, std::array{move}, 1);
      step.alternative = search(before.position, kSecondLook * options_.visits, std::move(bans));
      before.is_settled = after.is_settled = true;
    }
    step.review.value = after.count ? after.count->value : after.best.value;
    step.review.mistake.reset();
    if (!step.alternative) return;
    Mistake mistake = step.against(*step.alternative);
    const bool has_better =
        mistake.cost > 0 && !mistake.better_line.empty() && mistake.better_line.front() != move;
    before.best.value = has_better ? mistake.better_value : after.best.value;
    if (has_better && mistake.cost >= options_.mistake_cost)
      step.review.mistake = std::move(mistake);
  }

  Player& player_;
  const ReviewOptions& options_;
  const ReviewCallbacks& callbacks_;
  std::deque<Stage> stages_;  // Steps point into it.
  std::vector<Step> steps_;
};

}  // namespace

void check_review_length(const SgfGame& game) {
  if (game.moves.size() <= kMaxReviewedMoves) return;
  throw Error("the limit of a review is {} moves, and the game has {}", kMaxReviewedMoves,
              game.moves.size());
}

std::vector<MoveReview> review_game(const SgfGame& game, Player& player,
                                    const ReviewOptions& options,
                                    const ReviewCallbacks& callbacks) {
  check_review_length(game);
  const auto length = std::ssize(game.moves);
  auto last_stone = length;
  while (last_stone > 0 && game.moves[last_stone - 1].turn.move.is_pass()) --last_stone;
  Reviewer reviewer(player, options, callbacks);
  for_each_move(game, [&](const Position& position, size_t index) {
    const int number = static_cast<int>(index) + 1;
    if (number >= callbacks.first_move && !callbacks.should_stop())
      reviewer.add(position, game.moves[index].turn, number, number == length, number > last_stone);
  });
  return reviewer.reviews();
}

std::vector<MoveReview> mistakes_of(const std::vector<MoveReview>& moves) {
  std::multimap<float, MoveReview, std::greater<>> by_cost;
  for (const MoveReview& move : moves) {
    if (move.mistake) by_cost.emplace(move.mistake->cost, move);
  }
  const auto mistakes = std::views::values(by_cost);
  return {mistakes.begin(), mistakes.end()};
}

}  // namespace keima
