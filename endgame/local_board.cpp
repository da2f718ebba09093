#include "endgame/local_board.h"

#include "base/random.h"

namespace keima {
namespace {

constexpr int kLocalBits = 128;

int index_of(Color player) { return static_cast<int>(player); }

}  // namespace

uint64_t LocalState::hash() const {
  uint64_t hash = 0;
  for (const LocalBits* bits : {&open, &stones[0], &stones[1], &walled[0], &walled[1]})
    hash = mix(mix(hash + kGoldenGamma + bits->word(0)) + bits->word(1));
  return hash;
}

std::optional<LocalBoard> LocalBoard::around(const Board& board, const CellSet& region,
                                             const Owners& safe) {
  LocalBoard local;
  local.left_ = local.top_ = kMaxSize;
  int right = 0;
  int bottom = 0;
  region.for_each([&](Cell cell) {
    const Move move = board.move(cell);
    local.left_ = std::min(local.left_, move.x());
    local.top_ = std::min(local.top_, move.y());
    right = std::max(right, move.x());
    bottom = std::max(bottom, move.y());
  });
  // A spare column keeps the rows apart.
  local.stride_ = right - local.left_ + 2;
  if (local.stride_ * (bottom - local.top_ + 1) > kLocalBits) return std::nullopt;

  LocalState& state = local.start_.state;
  region.for_each([&](Cell cell) {
    const int point = local.point(board.move(cell));
    state.open.add(point);
    if (board.has_stone(cell)) state.stones[index_of(board.at(cell))].add(point);
    for (const Cell next : board.neighbours(cell)) {
      if (board.points().has(next) && !region.has(next))
        state.walled[index_of(safe[next])].add(point);
    }
  });
  local.settle(local.start_);
  return local;
}

std::vector<Move> LocalBoard::moves(const LocalBits& points) const {
  std::vector<Move> list;
  points.for_each([&](int point) { list.push_back(move(point)); });
  return list;
}

std::optional<LocalStep> LocalBoard::play(const LocalState& state, int point, Color player) const {
  LocalStep step{state};
  LocalBits& ours = step.state.stones[index_of(player)];
  LocalBits& theirs = step.state.stones[index_of(opponent(player))];
  const LocalBits stone = LocalBits::only(point);
  ours = ours | stone;
  if ((stone.around(stride_) & theirs).any()) {
    const LocalBits breathing = step.state.empty().around(stride_) & theirs;
    step.captured = (stone.around(stride_) & theirs).flooded(theirs, stride_) -
                    breathing.flooded(theirs, stride_);
    theirs = theirs - step.captured;
    step.gain = sign(player) * step.captured.count();
  }
  const LocalBits chain = stone.flooded(ours, stride_);
  if (!(chain & state.walled[index_of(player)]).any()) {
    const LocalBits liberties = chain.around(stride_) & step.state.empty();
    if (!liberties.any()) return std::nullopt;
    if (chain == stone && liberties == step.captured && liberties.count() == 1)
      step.ko = liberties.first();
  }
  settle(step);
  return step;
}

bool LocalBoard::has_room_to_live(const LocalState& state, const LocalBits& part,
                                  Color player) const {
  const LocalBits room = part - state.walled[index_of(opponent(player))];
  const int count = room.count();
  return count > 2 || (count == 2 && !(room.around(stride_) & room).any());
}

void LocalBoard::secure(LocalStep& step, const LocalBits& points, Color owner) const {
  if (!points.any()) return;
  LocalState& state = step.state;
  const int side = index_of(owner);
  step.secured[side] = step.secured[side] | points;
  state.open = state.open - points;
  state.walled[side] = state.walled[side] | points.around(stride_);
  for (int each = 0; each < 2; ++each) {
    state.stones[each] = state.stones[each] & state.open;
    state.walled[each] = state.walled[each] & state.open;
  }
}

// Benson's test. A space that touches the opponent's wall is no eye.
LocalBits LocalBoard::pass_alive_stones(const LocalState& state, Color owner) const {
  const LocalBits& stones = state.stones[index_of(owner)];
  const LocalBits rest = state.open - stones;
  const LocalBits empty = state.empty();
  const LocalBits no_eyes =
      (rest & state.walled[index_of(opponent(owner))]) | (empty - stones.around(stride_));
  LocalBits spaces = rest - no_eyes.flooded(rest, stride_);
  for (LocalBits alive = stones; spaces.count() >= 2;) {
    LocalBits weak;
    for (LocalBits left = alive; left.any();) {
      const LocalBits chain = LocalBits::only(left.first()).flooded(stones, stride_);
      left = left - chain;
      const LocalBits beside = chain.around(stride_);
      const LocalBits vital = (spaces & beside).flooded(spaces, stride_) -
                              ((spaces & empty) - beside).flooded(spaces, stride_);
      if (!vital.any() || LocalBits::only(vital.first()).flooded(vital, stride_) == vital)
        weak = weak | chain;
    }
    if (!weak.any()) return alive;
    alive = alive - weak;
    spaces = spaces - (weak.around(stride_) & spaces).flooded(spaces, stride_);
  }
  return {};
}

void LocalBoard::settle(LocalStep& step) const {
  const LocalState& state = step.state;
  for (const Color owner : {Color::black, Color::white}) {
    const LocalBits& stones = state.stones[index_of(owner)];
    secure(step, (stones & state.walled[index_of(owner)]).flooded(stones, stride_), owner);
  }
  for (const Color owner : {Color::black, Color::white}) {
    if (state.stones[index_of(owner)].any()) secure(step, pass_alive_stones(state, owner), owner);
  }
  // Territory is certain where the owner has nothing to lose, and the opponent no room to live.
  for (const Color owner : {Color::black, Color::white}) {
    const int other = index_of(opponent(owner));
    const LocalBits contested =
        (state.walled[other] | state.stones[index_of(owner)]).flooded(state.open, stride_);
    for (LocalBits left = state.walled[index_of(owner)] - contested; left.any();) {
      const LocalBits part = LocalBits::only(left.first()).flooded(state.open, stride_);
      left = left - part;
      if (has_room_to_live(state, part, opponent(owner))) continue;
      step.gain += sign(owner) * (part.count() + (part & state.stones[other]).count());
      secure(step, part, owner);
    }
  }
}

}  // namespace keima
