#include "selfplay/distil/game_plan.h"

#include <algorithm>
#include <cmath>
#include <string_view>
#include <utility>

#include "core/handicap.h"
#include "selfplay/selfplay_options.h"

namespace keima {
namespace {

constexpr double kRectangleShare = 0.3;  // Of the labels that no named size takes.
constexpr double kHandicapShare = 0.1;
constexpr double kRandomOpeningShare = 0.15;
// People's games are often lopsided. A student of close games alone would understate large leads.
constexpr double kWeakSideShare = 0.25;
constexpr double kShortGameShare = 0.3;
constexpr double kFairKomiShare = 0.3;
constexpr double kWideKomiShare = 0.12;
constexpr double kAnyKomiShare = 0.02;

// The ones that people play most have the largest shares.
constexpr std::array<std::pair<std::string_view, float>, 10> kRuleShares = {{{"chinese", 26},
                                                                             {"japanese", 30},
                                                                             {"cgos", 15},
                                                                             {"tromp-taylor", 6},
                                                                             {"chinese-ogs", 4},
                                                                             {"aga", 4},
                                                                             {"aga-button", 5},
                                                                             {"new-zealand", 3},
                                                                             {"ing", 2},
                                                                             {"stone-scoring", 5}}};

double side_of(Shape shape) { return std::sqrt(shape.area()); }

double between(double low, double high, Random& random) {
  return std::lerp(low, high, random.uniform());
}

float in_half_points(double komi, Shape shape) {
  return static_cast<float>(
      std::clamp<double>(std::round(2 * komi) / 2, -shape.area(), shape.area()));
}

std::string draw_rules(Random& random) {
  std::array<float, kRuleShares.size()> shares;
  std::ranges::transform(kRuleShares, shares.begin(), [](const auto& row) { return row.second; });
  return std::string(kRuleShares[random.pick(shares)].first);
}

// Up to 4 stones on 9x9, 6 on 13x13 and 9 on 19x19. A third of the time they stand anywhere.
std::vector<Turn> draw_handicap_stones(Shape shape, Random& random) {
  const int most = std::min(shape.width, shape.height) / 2;
  if (most < 3) return {};
  std::vector<Move> stones = free_handicap(shape, 2 + static_cast<int>(random.below(most - 1)));
  if (random.chance(1.0 / 3)) {
    for (Move& stone : stones) {
      const Move point = Move::at(2 + static_cast<int>(random.below(shape.width - 4)),
                                  2 + static_cast<int>(random.below(shape.height - 4)));
      if (std::ranges::count(stones, point) == 0) stone = point;
    }
  }
  std::vector<Turn> turns;
  turns.reserve(stones.size());
  for (const Move stone : stones) turns.push_back({Color::black, stone});
  return turns;
}

PlayingStyle draw_style(Random& random) {
  if (random.chance(kWeakSideShare))
    return {static_cast<float>(between(0.95, 1.45, random)), between(0, 0.03, random)};
  return {static_cast<float>(between(0.35, 0.9, random))};
}

}  // namespace

Shape draw_board(Shape main_board, const DistilOptions& options, Random& random) {
  std::vector<Shape> shapes;
  std::vector<float> weights;
  double rest = 1;
  // A game's labels are in proportion to its board's area.
  const auto add = [&](Shape shape, double share) {
    shapes.push_back(shape);
    weights.push_back(static_cast<float>(share / shape.area()));
  };
  const auto add_named = [&](Shape shape, double share) {
    add(shape, std::min(share, rest));
    rest -= std::min(share, rest);
  };
  add_named(main_board, options.main_share);
  for (const auto [shape, share] : size_shares(options.other_sizes)) add_named(shape, share);
  constexpr int kSides = kLargestLabelledSide - kSmallestLabelledSide + 1;
  for (int width = kSmallestLabelledSide; width <= kLargestLabelledSide; ++width) {
    for (int height = kSmallestLabelledSide; height <= kLargestLabelledSide; ++height) {
      const double share = width == height ? 1 - kRectangleShare : kRectangleShare / (kSides - 1);
      add({width, height}, rest * share / kSides);
    }
  }
  return shapes[random.pick(weights)];
}

GamePlan draw_plan(Shape shape, const DistilOptions& options, Random& random) {
  GamePlan plan;
  plan.rules = draw_rules(random);
  if (random.chance(kHandicapShare)) {
    plan.handicap = draw_handicap_stones(shape, random);
  } else if (random.chance(kRandomOpeningShare)) {
    plan.random_opening_moves = 1 + static_cast<int>(random.below(1 + shape.area() / 30));
  }
  const double usual = usual_komi(rules_named(plan.rules), !plan.handicap.empty());
  plan.komi = in_half_points(usual + (random.chance(0.5) ? 1.5 * random.normal() : 0), shape);
  // Some games are nearly all the teacher's, and so show its josekis and its fights.
  plan.label_share = options.label_share == 1
                         ? 1
                         : std::min(1.0, options.label_share * std::exp(0.7 * random.normal()));
  plan.styles = {draw_style(random), draw_style(random)};
  // The last third of a game teaches less than the rest, so not every game has one.
  plan.most_moves = static_cast<int>(
      shape.area() * (random.chance(kShortGameShare) ? between(0.35, 0.7, random) : 2));
  plan.ends_when_decided = random.chance(0.6);
  return plan;
}

// Most games soon favour one side, and a win rate then says little. A fair komi makes the position
// close again. The other draws keep an unusual komi from being a sign that it is fair.
float draw_label_komi(const Position& position, float blacks_lead, Random& random) {
  const Shape shape = position.shape();
  const double lot = random.uniform();
  double change = 0;
  if (lot < kAnyKomiShare) {
    change = shape.area() * random.normal() / 3;
  } else if (lot < kAnyKomiShare + kWideKomiShare) {
    change = side_of(shape) * random.normal();
  } else if (lot < kAnyKomiShare + kWideKomiShare + kFairKomiShare) {
    change = blacks_lead + side_of(shape) * random.normal() / 5;
  }
  return in_half_points(position.komi() + change, shape);
}

}  // namespace keima
