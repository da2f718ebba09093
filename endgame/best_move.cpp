#include "endgame/best_move.h"

#include <algorithm>

#include "core/variants/coupons.h"
#include "endgame/sum_search.h"

namespace keima {
namespace {

constexpr int64_t kSumNodes = 100'000;
constexpr int64_t kSumWork = 1'000'000;

// A move on the board, or with no region the top coupon or a pass.
struct Candidate {
  Move move;
  Points temperature = 0;
  Points gain = 0;
  size_t region = 0;
  const LocalMove* local = nullptr;
};

// The hottest region's come first, and within it the best. The coupon follows its equals.
std::vector<Candidate> candidates_of(const Position& position, const Endgame& endgame) {
  const Points coupon = to_points(coupons_of(position).top());
  std::vector<Candidate> candidates;
  for (size_t index = 0; index < endgame.regions.size(); ++index) {
    const Region& region = endgame.regions[index];
    const size_t rival = index == 0 ? 1 : 0;
    // Continuous coupons hold the temperature where it is.
    Points ambient = std::max<Points>(0, coupon);
    if (rival < endgame.regions.size() && !coupons_of(position).is_continuous())
      ambient = std::max(ambient, endgame.regions[rival].temperature());
    for (const LocalMove& local : region.value->moves) {
      const Move move = region.board->move(local.point);
      if (local.player != position.to_move() || !position.is_legal(move)) continue;
      candidates.push_back(
          {move, region.temperature(), region.gain(local, ambient), index, &local});
    }
  }
  if (position.is_legal(Move::coupon())) {
    candidates.push_back({Move::coupon(), coupon, coupon});
  } else if (candidates.empty() || !coupons_of(position).owes_stone()) {
    candidates.push_back({Move::pass()});
  }
  std::ranges::stable_sort(candidates, std::greater(), [](const Candidate& each) {
    return std::pair(each.temperature, each.gain);
  });
  return candidates;
}

std::optional<EndgameChoice> perfect_choice(const Position& position, const Endgame& endgame,
                                            const std::vector<Candidate>& candidates,
                                            GameTable& table) {
  std::vector<GameTable::Id> games;
  for (const Region& region : endgame.regions) {
    if (!region.value->game) return std::nullopt;
    games.push_back(*region.value->game);
  }
  std::vector<Points> coupons;
  for (const double value : coupons_of(position).stack()) coupons.push_back(to_points(value));
  const Color player = position.to_move();
  table.allow(kSumWork);
  SumSearch search(table, coupons, kSumNodes);
  const Points best = search.result(games, 0, player);
  for (const Candidate& candidate : candidates) {
    std::vector<GameTable::Id> after = games;
    if (candidate.local != nullptr) after[candidate.region] = candidate.local->game.value();
    const bool takes = candidate.move == Move::coupon();
    const Points result = search.result(after, takes ? 1 : 0, opponent(player)) +
                          (takes ? sign(player) * coupons[0] : 0);
    if (result == best)
      return EndgameChoice{candidate.move,
                           endgame.settled + to_points(coupons_of(position).lead()) + best};
  }
  return std::nullopt;
}

// A region with a ko in it has no canonical form. But if nothing else is worth a move, its own
// result decides the game.
std::optional<Points> result_of_last_region(const Position& position, const Endgame& endgame) {
  const std::vector<Region>& regions = endgame.regions;
  if (regions.empty() || (regions.size() > 1 && regions[1].temperature() > 0) ||
      coupons_of(position).any_left() || position.ko_bans().any())
    return std::nullopt;
  const std::optional<Points> stop = regions[0].value->stops[static_cast<int>(position.to_move())];
  if (!stop) return std::nullopt;
  return endgame.mean() - regions[0].mean() + *stop + to_points(coupons_of(position).lead());
}

EndgameChoice choose(const Position& position, const Endgame& endgame, GameTable& table) {
  const std::vector<Candidate> candidates = candidates_of(position, endgame);
  const EndgameChoice orthodox{std::ranges::max(candidates, {}, &Candidate::gain).move,
                               result_of_last_region(position, endgame)};
  if (coupons_of(position).is_continuous()) return orthodox;
  try {
    return perfect_choice(position, endgame, candidates, table).value_or(orthodox);
  } catch (const TooHard&) {
    return orthodox;
  }
}

// A region's value may rest on a liberty that costs nothing to fill, and forces the opponent to
// connect. A count does not see that until it is played.
std::optional<Move> free_liberty(const Position& position, const Endgame& endgame) {
  const Color player = position.to_move();
  for (const Region& region : endgame.quiet) {
    const LocalBits& joined = region.board->start().state.walled[static_cast<int>(player)];
    for (const LocalMove& local : region.value->moves) {
      const Move move = region.board->move(local.point);
      if (local.player == player && joined.has(local.point) && region.gain(local, 0) >= 0 &&
          position.is_legal(move))
        return move;
    }
  }
  return std::nullopt;
}

// The highest temperature of a region in which the player can gain that much, or -1. Starting a ko
// can be worth more to one player than any move is to the other.
Points orthodox_bid(const Endgame& endgame, Color player) {
  for (const Region& region : endgame.regions) {
    const LocalMove* best = best_local_move(region, player);
    if (best != nullptr && region.gain(*best, region.temperature()) >= region.temperature())
      return region.temperature();
  }
  return kColdest;
}

}  // namespace

EndgameChoice best_endgame_move(const Position& position, const Endgame& endgame,
                                GameTable& table) {
  if (coupons_of(position).is_bidding())
    return {coupons_of(position).nearest_bid(to_double(orthodox_bid(endgame, position.to_move())))};
  EndgameChoice choice = choose(position, endgame, table);
  if (!choice.move.is_point() && coupons_of(position).top() == 0)
    choice.move = free_liberty(position, endgame).value_or(choice.move);
  return choice;
}

const LocalMove* best_local_move(const Region& region, Color player) {
  const LocalMove* best = nullptr;
  const auto merit = [&](const LocalMove& move) {
    return std::pair(region.gain(move, region.temperature()), region.gain(move, 0));
  };
  for (const LocalMove& move : region.value->moves) {
    if (move.player == player && (best == nullptr || merit(move) > merit(*best))) best = &move;
  }
  return best;
}

}  // namespace keima
