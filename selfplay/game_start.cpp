#include "selfplay/game_start.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/handicap.h"

namespace keima {
namespace {

constexpr int kSmallestHandicapBoard = 7;
constexpr int kPointsForEachOpeningMove = 12;

// Nothing if the lot falls outside all the shares.
template <typename Kind>
std::optional<Kind> draw_other(const std::vector<Share<Kind>>& shares, double lot) {
  for (const auto& [kind, share] : shares) {
    lot -= share;
    if (lot < 0) return kind;
  }
  return std::nullopt;
}

Shape draw_board(const SelfplaySettings& settings, int64_t run_rows, Random& random) {
  const SelfplayOptions& options = settings.selfplay;
  if (const std::optional<Shape> other =
          draw_other(size_shares(options.other_sizes), random.uniform()))
    return *other;
  const std::vector<Shape> boards =
      scheduled_boards(options.size_schedule, settings.game.shape, run_rows);
  return boards.size() == 1 ? boards.front() : boards[random.below(std::ssize(boards))];
}

std::string draw_rules(const SelfplaySettings& settings, Random& random) {
  const std::vector<Share<std::string>> others = rule_shares(settings.selfplay.other_rules);
  if (others.empty()) return settings.game.rules;
  return draw_other(others, random.uniform()).value_or(settings.game.rules);
}

// Up to 4 stones on 9x9, 6 on 13x13 and 9 on 19x19.
std::vector<Turn> draw_handicap(Shape shape, Random& random) {
  const int stones = 2 + static_cast<int>(random.below(shape.shorter_side() / 2 - 1));
  std::vector<Turn> turns;
  for (const Move move : free_handicap(shape, stones)) turns.push_back({Color::black, move});
  return turns;
}

// A stone on the edge is nearly a pass, and few people open there.
std::vector<Turn> draw_opening(Position position, Random& random) {
  const Shape shape = position.shape();
  const auto length = 1 + random.below(std::max(1, shape.area() / kPointsForEachOpeningMove));
  std::vector<Turn> turns;
  std::vector<Move> moves;
  while (turns.size() < length) {
    position.legal_moves(moves);
    std::erase_if(moves, [&](Move move) {
      return move.is_pass() || std::min(move.x(), move.y()) == 0 || move.x() == shape.width - 1 ||
             move.y() == shape.height - 1;
    });
    if (moves.empty()) break;
    const Turn turn{position.to_move(), moves[random.below(moves.size())]};
    position.play(turn.move);
    if (position.is_over()) break;
    turns.push_back(turn);
  }
  return turns;
}

}  // namespace

float GameStart::nearest_komi(double points) const {
  // A young network's idea of what is fair can be anything.
  const double most = is_unusual ? shape.area() : kMaxKomi;
  return static_cast<float>(std::clamp(std::round(2 * points) / 2, -most, most));
}

void FairKomi::weigh(double komi, double blacks_lead) {
  // On a board that is new to it, a network can take a point of komi for three, and full steps
  // would swing ever wider.
  if (blacks_lead * last_lead_ < 0)
    step_ = std::abs((komi - last_komi_) / (blacks_lead - last_lead_));
  guess_ = komi + step_ * blacks_lead;
  last_komi_ = komi;
  last_lead_ = blacks_lead;
}

GameStart draw_start(const SelfplaySettings& settings, Random& random, int64_t run_rows) {
  const SelfplayOptions& options = settings.selfplay;
  GameStart start;
  start.shape = draw_board(settings, run_rows, random);
  start.rules = draw_rules(settings, random);
  const int size = start.shape.shorter_side();
  if (random.chance(options.handicap_share) && size >= kSmallestHandicapBoard) {
    start.handicap = draw_handicap(start.shape, random);
    // People give White nothing for the stones, but even games teach more.
    start.compensation = std::min(1.0, 2 * random.uniform());
  } else if (random.chance(options.opening_share)) {
    start.opening = draw_opening({start.shape, rules_named(start.rules), 0}, random);
  }
  start.is_unusual = start.shape != settings.game.shape || start.rules != settings.game.rules ||
                     !start.handicap.empty() || !start.opening.empty();
  start.komi_offset =
      (random.chance(options.wide_komi_share) ? size : options.komi_spread) * random.normal();
  return start;
}

}  // namespace keima
