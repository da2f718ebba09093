#include "endgame/forcing.h"

#include <optional>

#include "endgame/proof_search.h"

namespace keima {
namespace {

constexpr int kMostLibertiesToAttack = 3;
// Of the attacker's moves in one line: those that give no atari, and all.
constexpr int kMostSlowAttacks = 2;
constexpr int kMostAttacks = 8;
// The largest shape that can die, or become a ko or a seki, when its outside liberties are filled.
constexpr int kLargestDoubtfulEyeSpace = 9;

template <typename Visit>
void for_each_part(const CellSet& seeds, const CellSet& whole, int stride, Visit visit) {
  for (CellSet left = seeds & whole; left.any();) {
    const CellSet part = CellSet::only(left.first()).flooded(whole, stride);
    left = left - part;
    visit(part);
  }
}

// Reads whether the attacker can capture any trusted chain, as by a ladder, a double atari or a
// throw-in. It holds all that lies outside the owner's ground, and wins every ko.
class CaptureReader {
 public:
  CaptureReader(const Board& board, const Holding& holding, int max_nodes)
      : stride_(board.stride()),
        ground_(holding.ground),
        outside_(board.points() - holding.ground),
        trusted_(holding.trusted),
        nodes_left_(max_nodes),
        start_{board.stones(holding.owner) & ground_,
               board.stones(opponent(holding.owner)) & ground_} {}

  std::optional<Weakness> read(const CellSet& chain) {
    Fight fight = start_;
    fight.targets = chain;
    std::optional<Weakness> found = attack(fight, kMostAttacks, kMostSlowAttacks);
    if (!found && nodes_left_ < 0) return Weakness{chain, liberties(fight, chain)};
    return found;
  }

 private:
  struct Fight {
    CellSet defenders;
    CellSet attackers;
    CellSet targets = {};  // The trusted stones that the attack has touched.
    Cell ko = kNoCell;     // Where the defender may not take back.
  };

  CellSet empty(const Fight& fight) const { return ground_ - fight.defenders - fight.attackers; }
  CellSet liberties(const Fight& fight, const CellSet& chain) const {
    return chain.around(stride_) & empty(fight);
  }

  // Those of the stones whose chains have no liberty.
  CellSet smothered(const Fight& fight, const CellSet& stones, bool are_attackers) const {
    const CellSet air = are_attackers ? empty(fight) | outside_ : empty(fight);
    return stones - (air.around(stride_) & stones).flooded(stones, stride_);
  }

  // Nothing for a suicide.
  std::optional<Fight> after(Fight fight, Cell cell, bool is_attack) {
    --nodes_left_;
    CellSet& ours = is_attack ? fight.attackers : fight.defenders;
    CellSet& theirs = is_attack ? fight.defenders : fight.attackers;
    const CellSet stone = CellSet::only(cell);
    ours.add(cell);
    const CellSet touched = (stone.around(stride_) & theirs).flooded(theirs, stride_);
    const CellSet captured = smothered(fight, touched, !is_attack);
    theirs = theirs - captured;
    const CellSet chain = stone.flooded(ours, stride_);
    if (smothered(fight, chain, is_attack).any()) return std::nullopt;
    const bool is_ko = is_attack && captured.count() == 1 && chain == stone &&
                       liberties(fight, stone) == captured &&
                       !(stone.around(stride_) & outside_).any();
    fight.ko = is_ko ? captured.first() : kNoCell;
    if (is_attack) fight.targets = fight.targets | (touched & trusted_);
    return fight;
  }

  std::optional<Weakness> attack(const Fight& fight, int moves_left, int slow_moves_left) {
    std::optional<Weakness> found;
    CellSet ataris;
    CellSet slow_moves;
    for_each_part(fight.targets, fight.defenders, stride_, [&](const CellSet& chain) {
      const CellSet room = liberties(fight, chain);
      if (room.count() <= 1) found = {chain & trusted_, room};
      if (room.count() == 2) ataris = ataris | room;
      if (room.count() == kMostLibertiesToAttack && slow_moves_left > 0)
        slow_moves = slow_moves | room;
    });
    const auto try_move = [&](Cell cell) {
      if (found || moves_left == 0 || nodes_left_ < 0) return;
      const std::optional<Fight> next = after(fight, cell, true);
      if (!next) return;
      found = refute_defences(*next, moves_left - 1, slow_moves_left - (ataris.has(cell) ? 0 : 1));
      if (found) found->points.add(cell);
    };
    ataris.for_each(try_move);
    (slow_moves - ataris).for_each(try_move);
    return found;
  }

  // Nothing if the defender has an answer, or needs none.
  std::optional<Weakness> refute_defences(const Fight& fight, int moves_left, int slow_moves_left) {
    CellSet weak;
    for_each_part(fight.targets, fight.defenders, stride_, [&](const CellSet& chain) {
      if (liberties(fight, chain).count() <= kMostLibertiesToAttack) weak = weak | chain;
    });
    CellSet counters;
    for_each_part(weak.around(stride_), fight.attackers, stride_, [&](const CellSet& chain) {
      const CellSet room = liberties(fight, chain);
      if (room.count() <= 2) counters = counters | room;
    });
    const CellSet extensions = liberties(fight, weak) - counters;
    const CellSet jumps = liberties(fight, liberties(fight, weak)) - counters - extensions;

    std::optional<Weakness> found = attack(fight, moves_left, slow_moves_left);
    for (const CellSet& answers : {counters, extensions, jumps}) {
      answers.for_each([&](Cell cell) {
        if (!found || cell == fight.ko) return;
        const std::optional<Fight> next = after(fight, cell, false);
        if (!next) return;
        const std::optional<Weakness> line = attack(*next, moves_left, slow_moves_left);
        found = line ? std::optional(
                           Weakness{found->stones | line->stones, found->points | line->points})
                     : std::nullopt;
      });
    }
    return found;
  }

  int stride_;
  CellSet ground_;
  CellSet outside_;
  CellSet trusted_;
  int nodes_left_;
  Fight start_;
};

// Whether the owner can make its largest chain there pass-alive, if the opponent moves first.
bool is_proven_to_live(const Board& board, const CellSet& group, Color owner, int max_nodes) {
  const std::optional<LocalBoard> local =
      LocalBoard::around(board, group, Owners(board, opponent(owner)));
  if (!local) return false;
  Cell largest = (group & board.stones(owner)).first();
  (group & board.stones(owner)).for_each([&](Cell stone) {
    if (board.chain_size(stone) > board.chain_size(largest)) largest = stone;
  });
  const Problem problem{*local, local->point(board.move(largest)), owner, opponent(owner)};
  ProofSearch search(problem, {Question::Goal::life, /*attacker_wins_kos=*/true},
                     [&] { return search.nodes() > max_nodes; });
  return search.solve().value_or(false);
}

}  // namespace

Weakness find_weakness(const Board& board, const Holding& holding, int max_nodes) {
  const int stride = board.stride();
  const CellSet stones = board.stones(holding.owner) & holding.ground;
  const CellSet border = (board.points() - holding.ground).around(stride);
  Weakness weakness;
  const auto add = [&](const Weakness& found) {
    weakness = {weakness.stones | found.stones, weakness.points | found.points};
  };
  for_each_part(holding.trusted & border, stones, stride, [&](const CellSet& chain) {
    if (const std::optional<Weakness> found = CaptureReader(board, holding, max_nodes).read(chain))
      add(*found);
  });
  // A group that is weak in one chain is looked at again without it.
  for_each_part(holding.trusted, holding.ground, stride, [&](const CellSet& group) {
    const CellSet room = group - stones;
    if ((group & (holding.proven | weakness.stones)).any() ||
        room.count() > kLargestDoubtfulEyeSpace)
      return;
    if (!is_proven_to_live(board, group, holding.owner, max_nodes))
      add({group & holding.trusted, room});
  });
  return weakness;
}

}  // namespace keima
