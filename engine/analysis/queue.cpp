#include "engine/analysis/queue.h"

#include <algorithm>
#include <limits>

namespace keima {
namespace {

constexpr int kMilestoneMoves = 256;
constexpr size_t kHistoryBytesPerMove = 16;
constexpr size_t kQueueBytesPerTurn = 256;

// The id is counted for each turn, since each reply repeats it.
int64_t turn_bytes(const Query& query) {
  return static_cast<int64_t>(kQueueBytesPerTurn + query.id.size());
}

int64_t shared_bytes(const Query& query) {
  size_t bytes = sizeof(Query) + (query.start.stones.size() + query.moves.size()) * sizeof(Turn);
  if (query.bans.reach(0)) bytes += 2 * sizeof(int) * query.start.shape.area();
  if (query.turns.size() > 1) {
    bytes += (2 + query.moves.size() / kMilestoneMoves) *
             (sizeof(Position) + query.moves.size() * kHistoryBytesPerMove);
  }
  return static_cast<int64_t>(bytes);
}

}  // namespace

Position TurnQueue::Replay::position_at(int turn) {
  if (milestones.empty()) milestones.push_back(query->start.position());
  const Position& nearest =
      milestones[std::min<size_t>(turn / kMilestoneMoves, milestones.size() - 1)];
  if (!latest || latest->move_count() > turn || latest->move_count() < nearest.move_count())
    latest = std::make_unique<Position>(nearest);
  while (latest->move_count() < turn) {
    const auto [player, move] = query->moves[latest->move_count()];
    latest->set_to_move(player);
    latest->play(move);
    if (latest->move_count() == std::ssize(milestones) * kMilestoneMoves)
      milestones.push_back(*latest);
  }
  Position position = *latest;
  if (turn < std::ssize(query->moves)) position.set_to_move(query->moves[turn].player);
  return position;
}

int64_t TurnQueue::bytes_of(const Query& query) {
  return shared_bytes(query) + std::ssize(query.turns) * turn_bytes(query);
}

void TurnQueue::add(Query query) {
  bytes_ += bytes_of(query);
  const auto shared = std::make_shared<const Query>(std::move(query));
  const auto replay = std::make_shared<Replay>(Replay{shared, shared->turns.size()});
  for (const auto& [turn, priority] : shared->turns) {
    const Place place = {-priority, added_++};
    waiting_.emplace(place, Entry{replay, turn});
    by_id_.emplace(shared->id, turn, place);
    by_turn_.emplace(turn, place);
  }
}

QueryTurn TurnQueue::take(Place place) {
  const auto [replay, turn] = waiting_.extract(place).mapped();
  const Query& query = *replay->query;
  by_id_.erase({query.id, turn, place});
  by_turn_.erase({turn, place});
  bytes_ -= turn_bytes(query) + (--replay->turns_left == 0 ? shared_bytes(query) : 0);
  return {replay->query, turn};
}

std::pair<QueryTurn, Position> TurnQueue::pop() {
  const auto& [place, entry] = *waiting_.begin();
  Position position = entry.replay->position_at(entry.turn);
  return {take(place), std::move(position)};
}

std::vector<QueryTurn> TurnQueue::remove(const TurnFilter& filter) {
  std::vector<Place> places;
  const auto find_turns = [&](int first, int last) {
    constexpr Place kFront = {std::numeric_limits<int64_t>::min(), 0};
    if (filter.id) {
      for (auto found = by_id_.lower_bound({*filter.id, first, kFront});
           found != by_id_.end() && get<0>(*found) == *filter.id && get<1>(*found) <= last; ++found)
        places.push_back(get<2>(*found));
    } else {
      for (auto found = by_turn_.lower_bound({first, kFront});
           found != by_turn_.end() && found->first <= last; ++found)
        places.push_back(found->second);
    }
  };
  if (filter.turns) {
    for (const int turn : *filter.turns) find_turns(turn, turn);
  } else {
    find_turns(0, std::numeric_limits<int>::max());
  }
  std::ranges::sort(places);
  std::vector<QueryTurn> removed;
  removed.reserve(places.size());
  for (const Place& place : places) removed.push_back(take(place));
  return removed;
}

}  // namespace keima
