#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/position.h"
#include "net/features/evaluation.h"
#include "search/search_options.h"

namespace keima {

// What a result is worth to the player that `value` is for: win less loss, and a bonus for
// the lead, which keeps play sensible in games that are already decided.
float utility(const Value& value, Shape shape, const SearchOptions& options);

// All that a search knows of the game beyond its legal moves: terminal values, utility and priors.
// This is the only part of the search that the rules of a count or a Variant reach.
class Objective {
 public:
  explicit Objective(const SearchOptions& options) : options_(options) {}

  // The lead of the side to move, if the rules decide it with no network.
  std::optional<float> terminal_lead(const Position& position) const;
  // If the side to move has won whatever the network says, the least lead that it can have.
  std::optional<float> sure_lead(const Position& position) const;
  // Whether the position is evaluated but never expanded.
  static bool is_horizon(const Position& position);
  // Makes the position into the one that the network is shown.
  void prepare_for_network(Position& position) const;

  // If there are any such moves, the root plays no other.
  static std::vector<Move> forced_moves(const Position& position);
  // Gives each move's prior from the network's policy.
  static void find_priors(const Position& position, std::span<const float> policy,
                          std::span<const Move> moves, std::vector<float>& priors);

  // All three figures are Black's. `first_lead` is that of the tree's first evaluation.
  float utility(const Position& position, const Value& value, float first_lead) const;

 private:
  // Whether the network judges a game that two passes have ended, since dead stones will come off.
  bool judges_ending(const Position& position) const {
    return position.rules().removes_dead_stones && !options_.always_counts;
  }
  bool pass_counts(const Position& position) const {
    return position.pass_ends_game() && !judges_ending(position);
  }
  // Nothing unless a pass would win.
  std::optional<float> lead_by_passing(const Position& position) const;

  SearchOptions options_;
};

}  // namespace keima
