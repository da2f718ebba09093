#include "endgame/analysis.h"

#include <algorithm>

#include "base/error.h"
#include "core/notation.h"
#include "core/pass_alive.h"
#include "endgame/forcing.h"

namespace keima {
namespace {

// A larger region is not worth an attempt.
constexpr int kMostEmptyPoints = 32;
constexpr int kMostLibertiesInARace = 4;
constexpr float kFirmOwnership = 0.75F;
constexpr int kLeastNodesToCheck = 20'000;
constexpr size_t kMostRemembered = 1'000'000;

}  // namespace

// Trusts no more than it must: first proofs and marks, then within what they leave unsolved the
// stones that a network holds to be safe, and last its territory away from any fight.
class EndgameAnalyser::Splitter {
 public:
  // `ownership` is filled when it is first needed.
  Splitter(EndgameAnalyser& analyser, const Position& position, const SafetyAdvice& advice,
           std::array<std::vector<float>, 2>& ownership, const Weakness& doubted)
      : analyser_(analyser),
        board_(position.board()),
        advice_(advice),
        ownership_(ownership),
        doubted_(doubted),
        owners_(board_, Color::empty),
        safety_(board_, Safety::proven) {
    endgame_.settled = (position.prisoners_of(Color::black) - position.prisoners_of(Color::white) -
                        position.handicap_bonus()) *
                           kPoint -
                       to_points(position.komi());
  }

  Endgame run() {
    const Owners proven = pass_alive_area(board_, false);
    board_.for_each_point([&](Move, Cell cell) {
      if (proven[cell] != Color::empty) settle(cell, proven[cell], Safety::proven);
    });
    for (const Move stone : advice_.marked) {
      if (board_.at(stone) == Color::empty)
        throw Error("{} is marked as safe, but has no stone", vertex_text(stone, board_.shape()));
      board_.for_each_stone(board_.cell(stone),
                            [&](Cell cell) { settle(cell, board_.at(cell), Safety::marked); });
    }
    split(board_.points(), Trust::proofs);
    std::ranges::stable_sort(endgame_.regions, std::greater(), [](const Region& region) {
      return region.is_solved() ? region.temperature() : kColdest;
    });
    return std::move(endgame_);
  }

  // Among the stones that `run` took as safe for that reason.
  Weakness weakness(Safety reason) const {
    Weakness both;
    for (const Color owner : {Color::black, Color::white}) {
      Holding holding{owner, ground_[static_cast<int>(owner)], {}, {}};
      settled_.for_each([&](Cell cell) {
        if (owners_[cell] != owner) return;
        holding.ground.add(cell);
        if (board_.at(cell) != owner) return;
        if (safety_[cell] == Safety::proven) holding.proven.add(cell);
        if (safety_[cell] == reason) holding.trusted.add(cell);
      });
      const Weakness found =
          find_weakness(board_, holding, std::max(analyser_.limits_.max_nodes, kLeastNodesToCheck));
      both = {both.stones | found.stones, both.points | found.points};
    }
    return both;
  }

 private:
  enum class Trust : uint8_t { proofs, stones, territory };

  void settle(Cell cell, Color owner, Safety safety) {
    if (settled_.has(cell)) return;
    settled_.add(cell);
    owners_[cell] = owner;
    safety_[cell] = safety;
    endgame_.safety = std::max(endgame_.safety, safety);
    if (board_.at(cell) != owner)
      endgame_.settled += sign(owner) * (board_.has_stone(cell) ? 2 : 1) * kPoint;
  }

  void split(const CellSet& area, Trust trust) {
    for (CellSet left = area - settled_; left.any();) {
      const CellSet part = CellSet::only(left.first()).flooded(left, board_.stride());
      left = left - part;
      Region region = examine(part);
      if (region.is_solved() || trust == Trust::territory || !advice_.ownership) {
        region.is_solved() ? note_if_enclosed(part, region) : note_likely_ground(part);
        keep(std::move(region));
      } else {
        trust == Trust::proofs ? trust_stones(part) : trust_territory(part);
        split(part, trust == Trust::proofs ? Trust::stones : Trust::territory);
      }
    }
  }

  Region examine(const CellSet& part) const {
    Region region;
    part.for_each([&](Cell cell) { region.points.push_back(board_.move(cell)); });
    (part.around(board_.stride()) & settled_).for_each([&](Cell cell) {
      region.safety = std::max(region.safety, safety_[cell]);
    });
    const std::optional<LocalBoard> local = LocalBoard::around(board_, part, owners_);
    if (!local || local->start().state.empty().count() > kMostEmptyPoints) return region;
    const std::shared_ptr<const LocalValue> value = analyser_.value_of(*local);
    region.status = value->status;
    if (!region.is_solved()) return region;
    return {local->moves(local->start().state.open), region.safety, region.status, local, value};
  }

  void note_if_enclosed(const CellSet& part, const Region& region) {
    if (region.value->thermograph.temperature() != kColdest) return;
    const Points value = region.board->start().gain * kPoint + region.mean();
    const Color owner = value > 0 ? Color::black : Color::white;
    const int whole =
        (part - board_.stones(owner)).count() + (part & board_.stones(opponent(owner))).count();
    bool is_walled_in = true;
    (part.around(board_.stride()) & settled_).for_each([&](Cell cell) {
      is_walled_in &= owners_[cell] == owner;
    });
    CellSet& ground = ground_[static_cast<int>(owner)];
    if (is_walled_in && sign(owner) * value >= whole * kPoint) ground = ground | part;
  }

  // An unsolved part may be most of the board, and to give it all to the opponent would leave no
  // wall anywhere. So a player keeps the points there that lean its way and touch no rival.
  // With no network to say how they lean, a marked stone gets the benefit of the doubt.
  void note_likely_ground(const CellSet& part) {
    for (const Color owner : {Color::black, Color::white}) {
      const CellSet rivals = board_.stones(opponent(owner)).around(board_.stride());
      ((part & board_.empty_points()) - rivals).for_each([&](Cell cell) {
        const int index = board_.shape().index(board_.move(cell));
        const bool is_likely =
            ownership_[0].empty() ||
            static_cast<float>(sign(owner)) * (ownership_[0][index] + ownership_[1][index]) > 0;
        if (is_likely) ground_[static_cast<int>(owner)].add(cell);
      });
    }
  }

  void keep(Region region) {
    if (region.is_solved()) {
      endgame_.settled += region.board->start().gain * kPoint;
      if (region.value->thermograph.temperature() == kColdest) {
        endgame_.settled += region.mean();
        endgame_.quiet.push_back(std::move(region));
        return;
      }
    }
    endgame_.regions.push_back(std::move(region));
  }

  // Whoever moves first. Color::empty if the point is in doubt.
  Color firm_owner(Cell cell) {
    if (ownership_[0].empty()) ownership_ = advice_.ownership();
    const int index = board_.shape().index(board_.move(cell));
    const auto [low, high] = std::minmax(ownership_[0][index], ownership_[1][index]);
    if (low > kFirmOwnership) return Color::black;
    return high < -kFirmOwnership ? Color::white : Color::empty;
  }

  // A network reads capturing races and sekis badly.
  bool is_in_a_race(Cell stone) {
    const Color owner = board_.at(stone);
    const int liberties = board_.liberties(stone);
    bool has_rival = false;
    board_.for_each_stone(stone, [&](Cell cell) {
      for (const Cell next : board_.neighbours(cell)) {
        has_rival |= board_.at(next) == opponent(owner) && firm_owner(next) != opponent(owner) &&
                     board_.liberties(next) >= liberties - 1 && board_.chain_size(next) > 2;
      }
    });
    return has_rival && liberties <= kMostLibertiesInARace;
  }

  void trust_stones(const CellSet& part) {
    part.for_each([&](Cell stone) {
      if (!board_.has_stone(stone) || board_.chain(stone) != stone || board_.liberties(stone) < 2)
        return;
      bool is_firm = true;
      board_.for_each_stone(stone,
                            [&](Cell cell) { is_firm &= firm_owner(cell) == board_.at(cell); });
      if (!is_firm || doubted_.stones.has(stone) || is_in_a_race(stone)) return;
      board_.for_each_stone(stone,
                            [&](Cell cell) { settle(cell, board_.at(cell), Safety::judged); });
    });
  }

  // A margin of one point stays open beside all that is not firmly that player's or is not yet
  // safe, and beside where a weak chain would be attacked. So do the whole of any chain that
  // reaches into it and its liberties.
  void trust_territory(const CellSet& part) {
    const int stride = board_.stride();
    const CellSet stones = (board_.stones(Color::black) | board_.stones(Color::white)) & part;
    for (const Color owner : {Color::black, Color::white}) {
      CellSet others;
      board_.for_each_point([&](Move, Cell cell) {
        const bool is_near = part.has(cell) || settled_.has(cell);
        if (is_near && (settled_.has(cell) ? owners_[cell] : firm_owner(cell)) != owner)
          others.add(cell);
      });
      others = others | (part & (board_.stones(owner) | doubted_.points));
      const CellSet margin = others | others.around(stride);
      const CellSet involved = (margin & stones).flooded(stones, stride);
      (part - margin - involved - involved.around(stride)).for_each([&](Cell cell) {
        settle(cell, owner, Safety::judged);
      });
    }
  }

  EndgameAnalyser& analyser_;
  const Board& board_;
  const SafetyAdvice& advice_;
  std::array<std::vector<float>, 2>& ownership_;
  const Weakness& doubted_;
  CellSet settled_;
  std::array<CellSet, 2> ground_;  // What that player can count on outside `settled_`.
  Owners owners_;
  CellMap<Safety> safety_;
  Endgame endgame_;
};

Points Endgame::mean() const {
  Points sum = settled;
  for (const Region& region : regions) sum += region.mean();
  return sum;
}

std::shared_ptr<const LocalValue> EndgameAnalyser::value_of(const LocalBoard& board) {
  auto& value = known_[{board.stride(), board.start().state.hash()}];
  if (!value) value = std::make_shared<LocalValue>(solve_locally(board, limits_, table_));
  return value;
}

Endgame EndgameAnalyser::analyse(const Position& position, const SafetyAdvice& advice) {
  return split(position, advice, false);
}

std::optional<Endgame> EndgameAnalyser::solve(const Position& position,
                                              const SafetyAdvice& advice) {
  Endgame endgame = split(position, advice, true);
  return endgame.is_solved() ? std::optional(std::move(endgame)) : std::nullopt;
}

// A network calls a stone safe if its owner can save it, but a wall must need no saving. So a chain
// that can be forced becomes part of a region, which may in turn weaken its neighbours.
Endgame EndgameAnalyser::split(const Position& position, const SafetyAdvice& advice,
                               bool needs_whole) {
  if (table_.size() + known_.size() > kMostRemembered) {
    table_ = {};
    known_.clear();
  }
  std::array<std::vector<float>, 2> ownership;
  for (Weakness doubted;;) {
    Splitter splitter(*this, position, advice, ownership, doubted);
    Endgame endgame = splitter.run();
    if (needs_whole && !endgame.is_solved()) return endgame;
    if (const Weakness found = splitter.weakness(Safety::judged); found.stones.any()) {
      doubted = {doubted.stones | found.stones, doubted.points | found.points};
      continue;
    }
    splitter.weakness(Safety::marked).stones.for_each([&](Cell stone) {
      endgame.forcible.push_back(position.board().move(stone));
    });
    return endgame;
  }
}

}  // namespace keima
