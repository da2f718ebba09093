#include "match/referee.h"

#include <fmt/chrono.h>

#include <array>
#include <cmath>
#include <utility>

#include "core/notation.h"
#include "core/scoring.h"

namespace keima {
namespace {

constexpr int kMaxMovesPerPoint = 4;
constexpr int kMinMoveLimit = 100;
constexpr int kMovesForCoupons = 2000;

// In the orders of Legality and Referee::Loss.
constexpr std::array kLossCodes = {'R', 'T', 'F'};

SgfGame start_record(const Conditions& conditions, const Fixture& fixture) {
  SgfGame record = fixture.opening;
  // A duplicate board brings its own.
  if (!record.coupons.in_use()) {
    record.komi = static_cast<float>(conditions.game.komi);
    record.coupons = conditions.match.coupon_rules();
  }
  record.rules = conditions.game.rules;
  record.black_name = fixture.black->name;
  record.white_name = fixture.white->name;
  record.date = fmt::format("{:%F}", std::chrono::system_clock::now());
  record.round = std::to_string(fixture.round);
  conditions.match.note_clock(record);
  if (!record.moves.empty()) record.moves.back().comment = "The opening ends here.";
  return record;
}

}  // namespace

Referee::Referee(const Conditions& conditions, const Fixture& fixture)
    : record_(start_record(conditions, fixture)),
      position_(replay(record_, rules_named(conditions.game.rules))),
      passes_(position_.pass_ends_game() ? 1 : 0) {}

void Referee::play(Move move, std::optional<double> seconds_left) {
  const Color player = position_.to_move();
  if (const Legality legality = position_.legality(move); legality != Legality::legal) {
    return lose(player, Loss::forfeit,
                fmt::format("played the illegal move {}, which {}",
                            vertex_text(move, position_.shape()), fault_text(legality)));
  }
  position_.play(move);
  record_.moves.push_back(
      {{player, move}, "", seconds_left, std::exchange(record_.final_edits, {})});
  record_.final_player.reset();
  passes_ = move.is_pass() && !position_.took_button(0) ? passes_ + 1 : 0;
  // A variant's own kind of move may end the game as two passes would.
  if (!move.is_point() && !move.is_pass() && position_.is_over()) passes_ = 2;
  if (position_.has_no_result()) {
    record_.comment = "A cycle gave no result, which counts as a draw.";
    count(0);
  } else if (position_.winner()) {
    record_.comment = fmt::format("The game ended with {}.", position_.variant()->winning_event());
    count(score(position_));
  } else if (passes_ == 2 && phase_ == Phase::playing && position_.rules().removes_dead_stones &&
             (position_.variant() == nullptr || position_.variant()->counts_board())) {
    phase_ = Phase::marking;
  } else if (passes_ == 2) {
    count(score(position_));
  } else if (position_.move_count() >=
             std::max(kMinMoveLimit, kMaxMovesPerPoint * position_.shape().area()) +
                 (position_.plays_for_points() ? kMovesForCoupons : 0)) {
    record_.comment = "The game reached the move limit, and was counted as it stood.";
    count(score(position_));
  }
}

// The lists need not match, as long as they name one winner, or with coupons one score. The smaller
// margin is the loser's word.
void Referee::mark_dead(std::span<const Move> by_black, std::span<const Move> by_white) {
  const float first = score(position_, by_black);
  const float second = score(position_, by_white);
  if (position_.plays_for_points()
          ? first == second
          : Value::of_result(first).winrate() == Value::of_result(second).winrate()) {
    return count(std::abs(first) < std::abs(second) ? first : second);
  }
  record_.moves.back().comment = "The players disagree on the dead stones, so play goes on.";
  // Capturing must cost nothing now.
  if (position_.rules().counts_territory()) {
    Rules area = position_.rules();
    area.scoring = Scoring::area;
    position_.set_rules(area, position_.area_komi());
  }
  phase_ = Phase::playing_on;
  passes_ = 0;
}

void Referee::lose(Color loser, Loss how, std::string_view reason) {
  const bool black_lost = loser == Color::black;
  record_.result = fmt::format("{}+{}", black_lost ? 'W' : 'B', kLossCodes[static_cast<int>(how)]);
  if (!reason.empty()) {
    record_.comment =
        fmt::format("{} {}.", black_lost ? record_.black_name : record_.white_name, reason);
  }
  phase_ = Phase::over;
}

void Referee::count(float black_lead) {
  record_.result = result_text(black_lead);
  phase_ = Phase::over;
}

}  // namespace keima
