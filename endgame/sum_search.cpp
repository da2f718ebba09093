#include "endgame/sum_search.h"

#include <algorithm>

namespace keima {

Points SumSearch::result(const std::vector<Id>& games, size_t taken, Color to_move) {
  constexpr Points kAny = INT64_MAX / 4;
  return sign(to_move) * search(games, taken, to_move, -kAny, kAny);
}

// A move is needless if another changes its own game by at least as much, in any surroundings.
std::vector<SumSearch::Option> SumSearch::worthwhile_options(const std::vector<Id>& games,
                                                             Color player) {
  std::vector<std::pair<Option, Id>> kept;
  const auto is_as_good = [&](Id a, Id b) {
    return player == Color::black ? table_.is_at_most(b, a) : table_.is_at_most(a, b);
  };
  for (size_t game = 0; game < games.size(); ++game) {
    for (const Id option : GameTable::Options(table_.options(games[game], player))) {
      const Id change = table_.sum(option, table_.negative(games[game]));
      if (std::ranges::any_of(kept,
                              [&](const auto& old) { return is_as_good(old.second, change); }))
        continue;
      std::erase_if(kept, [&](const auto& old) { return is_as_good(change, old.second); });
      kept.push_back({{game, option}, change});
    }
  }
  std::ranges::stable_sort(kept, std::greater(), [&](const auto& each) {
    return table_.thermograph(games[each.first.game]).temperature();
  });
  std::vector<Option> options;
  options.reserve(kept.size());
  for (const auto& [option, change] : kept) options.push_back(option);
  return options;
}

Points SumSearch::search(std::vector<Id> games, size_t taken, Color player, Points alpha,
                         Points beta) {
  Points settled = 0;
  Points mean = 0;
  const Points top = taken < coupons_.size() ? coupons_[taken] : 0;
  Points heat = 0;
  std::erase_if(games, [&](Id game) {
    const Thermograph& graph = table_.thermograph(game);
    (table_.is_number(game) ? settled : mean) += sign(player) * graph.mean();
    heat = std::max(heat, graph.temperature());
    return table_.is_number(game);
  });
  std::ranges::sort(games);
  // Moving first is worth from nothing to the highest temperature.
  Range& range = known_.try_emplace({games, taken, player}, Range{mean, mean + std::max(heat, top)})
                     .first->second;
  alpha = std::max(alpha - settled, range.low);
  beta = std::min(beta - settled, range.high);
  if (alpha >= beta) return settled + (range.low >= beta ? range.low : range.high);
  if (--nodes_left_ < 0) throw TooHard();

  Points best = range.low;
  const auto consider = [&](std::vector<Id> after, size_t now_taken, Points gain) {
    if (best >= beta) return;
    best = std::max(best, gain - search(std::move(after), now_taken, opponent(player), gain - beta,
                                        gain - std::max(alpha, best)));
  };
  if (top > heat) consider(games, taken + 1, top);
  for (const auto [game, option] : worthwhile_options(games, player)) {
    std::vector<Id> after = games;
    after[game] = option;
    consider(std::move(after), taken, 0);
  }
  if (top > 0 && top <= heat) consider(games, taken + 1, top);
  if (best > alpha) range.low = best;
  if (best < beta) range.high = best;
  return settled + best;
}

}  // namespace keima
