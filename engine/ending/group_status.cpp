#include "engine/ending/group_status.h"

#include <algorithm>

#include "core/pass_alive.h"
#include "core/scoring.h"
#include "core/seki.h"
#include "endgame/proof_search.h"
#include "engine/ending/fight.h"

namespace keima {
namespace {

constexpr float kSureLife = 0.8F;   // Beyond this a first impression is not questioned.
constexpr float kClearLife = 0.6F;  // Beyond this the borders have no say.
constexpr int kUsualDame = 4;       // Around one group.
constexpr float kLifePerOpenPoint = 0.04F;
constexpr int kPointsPerOpenPoint = 3;  // A board with more is in the middle of its game.

constexpr int kMostEmptyInProof = 22;
// A look is the proof search's question whether to stop, which comes every so many steps.
constexpr int kLooksPerStone = 3;
constexpr int kMostLooksInProof = 30;
constexpr int kFewestLooks = 4;  // In all. A finished game has more, by the size of its board.
constexpr int kPointsPerLook = 5;
constexpr int kRolloutsPerStone = 150;
constexpr int kMostRolloutsInFight = 1500;
constexpr int kRolloutPointsPerPoint = 2500;  // A rollout costs the empty points of its region.

CellSet all_stones(const Board& board) { return board.points() - board.empty_points(); }

template <typename Test>
CellSet cells_where(const CellSet& cells, Test test) {
  CellSet chosen;
  cells.for_each([&](Cell cell) {
    if (test(cell)) chosen.add(cell);
  });
  return chosen;
}

std::vector<Move> moves_at(const Board& board, const CellSet& cells) {
  std::vector<Move> moves;
  cells.for_each([&](Cell cell) { moves.push_back(board.move(cell)); });
  return moves;
}

float mean_life(const Life& life, const CellSet& stones) {
  float sum = 0;
  stones.for_each([&](Cell cell) { sum += life[cell]; });
  return sum / static_cast<float>(stones.count());
}

// The parts of `stones`, largest first. With `by_liberties`, chains that share one are one part.
std::vector<CellSet> parts_of(const Board& board, CellSet stones, bool by_liberties) {
  const int stride = board.stride();
  std::vector<CellSet> parts;
  while (stones.any()) {
    const CellSet own = stones & board.stones(board.at(stones.first()));
    CellSet part = CellSet::only(stones.first()).flooded(own, stride);
    for (CellSet before; by_liberties && part != before;) {
      before = part;
      const CellSet liberties = part.around(stride) & board.empty_points();
      part = (part | (liberties.around(stride) & own)).flooded(own, stride);
    }
    parts.push_back(part);
    stones = stones - part;
  }
  std::ranges::stable_sort(parts, std::greater(), &CellSet::count);
  return parts;
}

int open_points(const Board& board, const CellSet& dead) {
  const Owners owners = area_owners(board, moves_at(board, dead));
  return cells_where(board.points(), [&](Cell cell) { return owners[cell] == Color::empty; })
      .count();
}

CellSet stones_in_seki(const Board& board, const CellSet& dead) {
  const Groups groups = survey_groups(board, area_owners(board, moves_at(board, dead)));
  return cells_where(all_stones(board), [&](Cell cell) { return groups.in_seki[cell]; });
}

// A group without two eyes lives only beside another such. It is no seki if the other side gets its
// eyes from a dead wall.
bool lacks_seki_partner(const Board& board, const CellSet& group, const CellSet& in_seki) {
  if ((group - in_seki).any()) return false;
  const CellSet& theirs = board.stones(opponent(board.at(group.first())));
  const CellSet whole = group.flooded(board.points() - theirs, board.stride());
  return !(whole.around(board.stride()) & theirs & in_seki).any();
}

CellSet dead_cells_at_the_end(const Board& board, const Life& life) {
  CellSet dead = cells_where(all_stones(board), [&](Cell cell) { return life[cell] < kClearLife; });
  std::vector<CellSet> chains = parts_of(board, dead, false);
  std::ranges::stable_sort(chains, std::greater(),
                           [&](const CellSet& chain) { return life[chain.first()]; });
  // Each revival moves the borders, so the likeliest comes first.
  const auto revival = [&]() -> CellSet {
    const Owners owners = area_owners(board, moves_at(board, dead));
    for (const CellSet& chain : chains) {
      const Cell stone = chain.first();
      if (!dead.has(stone) || owners[stone] == opponent(board.at(stone))) continue;
      if (owners[stone] == board.at(stone) || life[stone] > -kClearLife) return chain;
    }
    const CellSet hopeful = cells_where(dead, [&](Cell cell) { return life[cell] >= 0; });
    for (const CellSet& group : parts_of(board, hopeful, true)) {
      if (lacks_seki_partner(board, group, stones_in_seki(board, dead - hopeful))) continue;
      const int opened = open_points(board, dead - group) - open_points(board, dead) - kUsualDame;
      if (mean_life(life, group) >= kLifePerOpenPoint * static_cast<float>(opened)) return group;
    }
    return {};
  };
  for (CellSet stones; (stones = revival()).any();) dead = dead - stones;
  return dead;
}

class Settlement {
 public:
  Settlement(const Board& board, const Rules& rules, const Impression& impression,
             const std::function<bool()>& should_stop)
      : board_(board), rules_(rules), should_stop_(should_stop), life_(impression.life) {
    const Owners proven = pass_alive_area(board, rules.suicide);
    const CellSet mortal =
        cells_where(all_stones(board), [&](Cell cell) { return proven[cell] == Color::empty; });
    const auto dead_by = [&](const Life& life) {
      return cells_where(all_stones(board), [&](Cell cell) { return life[cell] < 0; });
    };
    unsure_ = cells_where(mortal, [&](Cell cell) {
      const float rolled = impression.by_rollouts[cell];
      // A young network has no opinion, and must not put every group in doubt.
      const bool is_sure =
          std::abs(life_[cell]) >= kSureLife ||
          (std::abs(rolled) >= kSureLife && std::abs(life_[cell]) >= kClearLife * kSureLife);
      return !is_sure || life_[cell] * rolled < 0;
    });
    // What looks like a seki may be a bent four, and what looks dead a double ko.
    doubtful_ = unsure_ | (mortal & (stones_in_seki(board, dead_by(life_)) |
                                     stones_in_seki(board, dead_by(impression.by_rollouts))));
    safe_ = all_stones(board) - dead_by(life_) - doubtful_;
    // A wall must not owe its eyes to the very stones that are in question.
    walls_ = safe_ - (mortal & stones_in_seki(board, dead_by(life_) - doubtful_));
    board.for_each_point([&](Move point, Cell cell) {
      const float black = impression.ownership[board.shape().index(point)];
      if (std::abs(black) >= kSureLife) areas_[black > 0 ? 0 : 1].add(cell);
    });
    pass_alive_ = all_stones(board) - mortal;
  }

  const Life& life() const { return life_; }

  void prove() {
    looks_left_ =
        looks_finished() ? kFewestLooks + board_.shape().area() / kPointsPerLook : kFewestLooks;
    for (const CellSet& chain : parts_of(board_, doubtful_, false)) {
      if (!proven_.has(chain.first()) && !should_stop_()) prove_chain(chain);
    }
  }

  void fight() {
    if (!looks_finished()) return;
    int points_left = kRolloutPointsPerPoint * board_.shape().area();
    for (const CellSet& group : parts_of(board_, unsure_ - proven_, true)) {
      if (std::abs(mean_life(life_, group)) > kClearLife) continue;
      const Fight fight{board_, group, enclosure(group, safe_)};
      const int cost = std::max(1, (fight.region & board_.empty_points()).count());
      const int rollouts = std::min(
          {kRolloutsPerStone * group.count(), kMostRolloutsInFight, points_left / (3 * cost)});
      if (rollouts < kRolloutsPerStone / 2) continue;
      points_left -= fight_out(fight, rollouts) * rollouts * cost;
    }
  }

 private:
  bool looks_finished() const {
    const int open = open_points(board_, dead_cells_at_the_end(board_, life_));
    return open * kPointsPerOpenPoint <= board_.shape().area();
  }

  // One search is enough if the likely loser fails with the first move. It gives their number.
  int fight_out(const Fight& fight, int rollouts) {
    const Color defender = board_.at(fight.stones.first());
    const bool seems_dead = mean_life(life_, fight.stones) < 0;
    const Color loser = seems_dead ? defender : opponent(defender);
    const Life first = play_fight(fight, loser, rollouts, should_stop_);
    const bool is_enough =
        (seems_dead ? -1.0F : 1.0F) * mean_life(first, fight.stones) > kClearLife / 2;
    const Life second =
        is_enough ? first : play_fight(fight, opponent(loser), rollouts, should_stop_);
    if (should_stop_()) return 2;
    // So short a search overlooks answers, and the first impression keeps half of the vote.
    for (const CellSet& chain : parts_of(board_, fight.stones, false)) {
      const float searched = (mean_life(first, chain) + mean_life(second, chain)) / 2;
      set(chain, (searched + life_[chain.first()]) / 2);
    }
    return is_enough ? 1 : 2;
  }

  void set(const CellSet& stones, float life) {
    stones.for_each([&](Cell cell) { life_[cell] = life; });
  }

  // All that the stones can reach. A chain with no liberty beyond that is no wall.
  CellSet enclosure(const CellSet& stones, CellSet walls) const {
    const int stride = board_.stride();
    while (true) {
      const CellSet region = stones.flooded(board_.points() - walls, stride);
      const CellSet outside = (board_.empty_points() - region).around(stride) | pass_alive_;
      CellSet firm;
      for (const Color player : {Color::black, Color::white}) {
        const CellSet own = walls & board_.stones(player);
        firm = firm | (outside & own).flooded(own, stride);
      }
      if (!((walls - firm) & region.around(stride)).any()) return region;
      walls = walls - ((walls - firm) & region.around(stride)).flooded(walls - firm, stride);
    }
  }

  // Nothing if the budget runs out. No ko threat lies outside the region.
  std::optional<bool> succeeds(const LocalBoard& local, Cell stone, Color first,
                               Question::Goal goal, bool needs_pass_for_ko) {
    const Problem problem{local, local.point(board_.move(stone)), board_.at(stone), first};
    const Question question{
        .goal = goal, .defenders_threats = 0, .needs_pass_for_ko = needs_pass_for_ko};
    if (looks_left_ <= 0) return std::nullopt;
    int looks = std::min(kLooksPerStone * board_.chain_size(stone), kMostLooksInProof);
    const auto is_spent = [&] { return --looks_left_ <= 0 || --looks <= 0 || should_stop_(); };
    return ProofSearch(problem, question, is_spent).solve();
  }

  std::optional<LocalBoard> small_board(const CellSet& region, Color attacker) const {
    if ((region & board_.empty_points()).count() > kMostEmptyInProof) return std::nullopt;
    Owners colors(board_, attacker);
    walls_.for_each([&](Cell cell) { colors[cell] = board_.at(cell); });
    return LocalBoard::around(board_, region, colors);
  }

  void prove_chain(const CellSet& chain) {
    using Goal = Question::Goal;
    const Cell stone = chain.first();
    const Color defender = board_.at(stone);
    if (given_up_.has(stone)) return;
    CellSet region = enclosure(chain, walls_);
    std::optional<LocalBoard> local = small_board(region, opponent(defender));
    if (!local) {
      // It may open on a territory where it has no future, which then serves as a wall.
      const CellSet stones = doubtful_ & board_.stones(defender);
      const CellSet far =
          areas_[static_cast<int>(opponent(defender))] - doubtful_ - stones.around(board_.stride());
      region = chain.flooded(region - far, board_.stride());
      local = small_board(region, opponent(defender));
    }
    if (!local) return;
    // A stone in the eye of a seki is dead, though the seki never becomes safe.
    if (life_[stone] < 0 && !unsure_.has(stone)) return accept(chain, -kClearLife / 2);
    // One answer is enough if the likely loser fails with the first move.
    const bool seems_dead = life_[stone] < 0;
    const bool is_japanese = rules_.counts_territory();
    for (const bool defender_first : {seems_dead, !seems_dead}) {
      const std::optional<bool> dies =
          succeeds(*local, stone, defender_first ? defender : opponent(defender), Goal::removal,
                   is_japanese);
      if (!dies) {
        given_up_ = given_up_ | region;
        return;
      }
      if (*dies == defender_first) return accept(chain, *dies ? -1 : 1);
    }
    // It survives only by moving first. The players may have left out a move that makes it safe. If
    // there is none, it hangs on a ko, and in hypothetical play the attacker begins.
    const bool dies_by_rule =
        is_japanese && succeeds(*local, stone, defender, Goal::life, true) == false &&
        succeeds(*local, stone, opponent(defender), Goal::removal, false) == false;
    accept(chain, dies_by_rule ? -1 : life_[stone] * kClearLife / 2);
  }

  void accept(const CellSet& chain, float life) {
    set(chain, life);
    proven_ = proven_ | chain;
    if (life > -1) return;
    // Stones that are given up in killing it are not dead.
    const CellSet killers = board_.stones(opponent(board_.at(chain.first()))) - proven_;
    const CellSet beside =
        (chain.around(board_.stride()) & killers).flooded(killers, board_.stride());
    set(beside, 1);
    proven_ = proven_ | beside;
  }

  const Board& board_;
  const Rules& rules_;
  const std::function<bool()>& should_stop_;
  Life life_;
  CellSet unsure_;
  CellSet doubtful_;
  CellSet safe_;
  CellSet walls_;
  CellSet pass_alive_;
  std::array<CellSet, 2> areas_;  // What each player surely owns.
  CellSet proven_;
  CellSet given_up_;  // The regions that were too hard for a proof.
  int looks_left_ = 0;
};

}  // namespace

Life settle_groups(const Board& board, const Rules& rules, const Impression& impression,
                   const std::function<bool()>& should_stop) {
  Settlement settlement(board, rules, impression, should_stop);
  settlement.prove();
  if (!impression.is_expert) settlement.fight();
  return settlement.life();
}

std::vector<Move> likely_dead(const Board& board, const Life& life) {
  return moves_at(board, cells_where(all_stones(board), [&](Cell cell) { return life[cell] < 0; }));
}

std::vector<Move> dead_at_the_end(const Board& board, const Life& life) {
  return moves_at(board, dead_cells_at_the_end(board, life));
}

}  // namespace keima
