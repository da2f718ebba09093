#include "search/objective.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/scoring.h"
#include "search/softmax.h"

namespace keima {
namespace {

// In a game that is played for points, so many of them weigh as much as a unit of win less loss.
constexpr float kPointsPerUtility = 2;

std::vector<Move> winning_moves(const Position& position) {
  const Variant* variant = position.variant();
  return variant == nullptr ? std::vector<Move>() : variant->winning_moves(position);
}

}  // namespace

float utility(const Value& value, Shape shape, const SearchOptions& options) {
  const float typical_lead = 4 * std::sqrt(static_cast<float>(shape.area())) / 3;
  const float leads = value.score / typical_lead;
  const float lead =
      2 * std::numbers::inv_pi_v<float> * (options.linear_score ? leads : std::atan(leads));
  return value.win - value.loss() + static_cast<float>(options.score_utility) * lead;
}

// A pass or another move that would win is taken as played. Trying it cannot be left to the policy,
// because a search that overlooks it throws away won games.
std::optional<float> Objective::terminal_lead(const Position& position) const {
  if (position.has_no_result() || position.winner()) return standing_lead(position);
  if (pass_counts(position) && position.is_over()) return standing_lead(position);
  if (!winning_moves(position).empty()) return position.shape().area();
  return options_.winning_pass == WinningPass::played ? lead_by_passing(position) : std::nullopt;
}

std::optional<float> Objective::sure_lead(const Position& position) const {
  return options_.winning_pass == WinningPass::kept ? lead_by_passing(position) : std::nullopt;
}

std::optional<float> Objective::lead_by_passing(const Position& position) const {
  const float lead = pass_counts(position) ? standing_lead(position) : 0;
  return lead > 0 ? std::optional(lead) : std::nullopt;
}

bool Objective::is_horizon(const Position& position) {
  return position.is_over() ||
         (position.variant() != nullptr && position.variant()->stops_search());
}

// After a pass, a network expects the game to end with every stone alive.
void Objective::prepare_for_network(Position& position) const {
  if (judges_ending(position)) position.resume();
}

std::vector<Move> Objective::forced_moves(const Position& position) {
  return position.winner() ? std::vector{Move::pass()} : winning_moves(position);
}

void Objective::find_priors(const Position& position, std::span<const float> policy,
                            std::span<const Move> moves, std::vector<float>& priors) {
  const Shape shape = position.shape();
  priors.resize(moves.size());
  std::ranges::transform(moves, priors.begin(),
                         [&](Move move) { return policy[shape.index(move)]; });
  if (const Variant* variant = position.variant()) variant->adjust_logits(position, moves, priors);
  softmax(priors);
}

float Objective::utility(const Position& position, const Value& value, float first_lead) const {
  if (position.plays_for_points()) return (value.score - first_lead) / kPointsPerUtility;
  return keima::utility(value, position.shape(), options_);
}

}  // namespace keima
