#include "engine/ending/fight.h"

#include <algorithm>
#include <span>

#include "core/scoring.h"
#include "engine/ending/rollouts.h"

namespace keima {
namespace {

constexpr int kReach = 3;  // Of the tree's moves, from the stones.
constexpr int kVisitsToExpand = 8;
constexpr int kReflexDraws = 3;
constexpr float kEdge = 0.3F;  // Of a reflex over other moves, and of those over a senseless one.
constexpr float kPriorVisits = 20;
constexpr float kRaveHorizon = 1000;  // The visits at which a move's own mean has half the weight.
constexpr int kRolloutsBetweenLooks = 32;

struct Mean {
  float value;
  float count;

  void add(float sample) { value += (sample - value) / ++count; }
};

// Values are for the player of `cell`. With RAVE (Gelly and Silver, 2007) a move is also credited
// where it came later in a rollout.
struct FightNode {
  Cell cell = kNoCell;
  Mean own = {};
  Mean rave = {};
  int first_child = 0;
  int child_count = 0;

  float urgency() const {
    const float weight = rave.count / (rave.count + own.count * (1 + rave.count / kRaveHorizon));
    return own.value + weight * (rave.value - own.value);
  }
};

class FightSearch {
 public:
  FightSearch(const Fight& fight, Color first)
      : fight_(fight),
        first_(first),
        defender_(fight.board.at(fight.stones.first())),
        random_(mix(fight.board.hash(), 2 * fight.stones.first() + static_cast<int>(first))),
        game_(fight.board, fight.region, random_),
        near_(fight.stones) {
    for (int step = 0; step < kReach; ++step)
      near_ = near_ | (near_.around(fight.board.stride()) & fight.region);
  }

  Owners visit() {
    descend();
    game_.finish();
    const Owners owners = area_owners(game_.board());
    int lost = 0;
    fight_.stones.for_each([&](Cell cell) { lost += owners[cell] == opponent(defender_) ? 1 : 0; });
    const float kept = 1 - static_cast<float>(lost) / static_cast<float>(fight_.stones.count());
    back_up(first_ == defender_ ? kept : 1 - kept);
    return owners;
  }

 private:
  std::span<FightNode> children(int node) {
    return std::span(nodes_).subspan(nodes_[node].first_child, nodes_[node].child_count);
  }

  // A move starts from the node's own value, better or worse by how it has done anywhere so far.
  void expand(int node) {
    const int first = static_cast<int>(nodes_.size());
    const float value = 1 - nodes_[node].own.value;
    const std::array<Mean, kMaxCells>& record = records_[game_.moves().size() % 2];
    const auto add = [&](Cell cell, float edge) {
      nodes_.push_back({cell, {value, 0}, {value + edge + record[cell].value, kPriorVisits}});
    };
    CellSet reflexes;
    for (int draw = 0; draw < kReflexDraws; ++draw) reflexes.add(game_.reflex());
    reflexes.remove(kNoCell);
    (near_ | reflexes).for_each([&](Cell cell) {
      if (game_.is_legal(cell) && !game_.board().is_true_eye(cell, game_.to_move()))
        add(cell, reflexes.has(cell) ? kEdge : game_.is_sensible(cell) ? 0 : -kEdge);
    });
    add(kNoCell, -kEdge);
    nodes_[node].first_child = first;
    nodes_[node].child_count = static_cast<int>(nodes_.size()) - first;
  }

  void descend() {
    game_.restart(first_);
    path_ = {0};
    for (int node = 0, passes = 0; passes < 2; path_.push_back(node)) {
      if (nodes_[node].child_count == 0) {
        if (nodes_[node].own.count < kVisitsToExpand) return;
        expand(node);
      }
      const FightNode& best = *std::ranges::max_element(children(node), {}, &FightNode::urgency);
      node = static_cast<int>(&best - nodes_.data());
      game_.play(best.cell);
      passes = best.cell == kNoCell ? passes + 1 : 0;
    }
  }

  void back_up(float for_first) {
    const std::vector<Cell>& moves = game_.moves();
    CellMap<int> first_parity(fight_.board, -1);
    for (auto ply = std::ssize(moves); ply >= 0; --ply) {
      if (ply < std::ssize(moves)) first_parity[moves[ply]] = static_cast<int>(ply % 2);
      if (ply >= std::ssize(path_)) continue;
      const float value = ply % 2 == 0 ? for_first : 1 - for_first;
      nodes_[path_[ply]].own.add(1 - value);
      for (FightNode& child : children(path_[ply])) {
        const bool was_played = child.cell == kNoCell
                                    ? ply < std::ssize(moves) && moves[ply] == kNoCell
                                    : first_parity[child.cell] == ply % 2;
        if (was_played) child.rave.add(value);
      }
    }
    const float surprise = for_first - (1 - nodes_[0].own.value);
    near_.for_each([&](Cell cell) {
      if (const int parity = first_parity[cell]; parity >= 0)
        records_[parity][cell].add(parity == 0 ? surprise : -surprise);
    });
  }

  const Fight& fight_;
  Color first_;
  Color defender_;
  Random random_;
  Rollout game_;
  CellSet near_;
  std::array<std::array<Mean, kMaxCells>, 2> records_ = {};  // For the first player and the second.
  std::vector<FightNode> nodes_ = {{}};
  std::vector<int> path_;
};

}  // namespace

CellMap<float> play_fight(const Fight& fight, Color first, int rollouts,
                          const std::function<bool()>& should_stop) {
  FightSearch search(fight, first);
  const Color attacker = opponent(fight.board.at(fight.stones.first()));
  CellMap<float> kept(fight.board, 0);
  float weights = 0;
  for (int done = 1; done <= rollouts; ++done) {
    const Owners owners = search.visit();
    // Later rollouts follow better lines, and count for more.
    const float weight = static_cast<float>(done) * static_cast<float>(done);
    weights += weight;
    fight.stones.for_each([&](Cell cell) {
      kept[cell] += ((owners[cell] == attacker ? -1.0F : 1.0F) - kept[cell]) * weight / weights;
    });
    if (done % kRolloutsBetweenLooks == 0 && should_stop()) break;
  }
  return kept;
}

}  // namespace keima
