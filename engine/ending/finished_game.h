#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "engine/player.h"

// The analysis of a finished game is its count. A game is finished when it is over, or when every
// border is closed and neither player has a move that changes the count.
namespace keima {

// For Black.
struct FinalCount {
  Value value;
  float utility = 0;
  std::vector<float> ownership;
};

FinalCount count_of(const Position& position, std::span<const Move> dead,
                    const SearchOptions& options);

// Rules out most positions at no cost, from the network's `ownership` for Black.
bool may_be_finished(const Position& position, std::span<const float> ownership);

// Nothing if the game is not finished, or if it is stopped before it knows. It may take seconds.
std::optional<FinalCount> final_count(const Position& position, Evaluator& evaluator,
                                      const SearchOptions& options,
                                      const std::function<bool()>& should_stop);

// The report with the count's figures for `view`, and the pass as its only move.
SearchReport counted_report(SearchReport report, const FinalCount& count, Color view);

// The same for a Player's analysis. A request that bans the pass asks about other moves, and gets
// no count.
std::optional<FinalCount> count_if_finished(Player& engine, const Position& position,
                                            const SearchCallbacks& callbacks);
SearchCallbacks counted_callbacks(SearchCallbacks callbacks,
                                  const std::optional<FinalCount>& count);

}  // namespace keima
