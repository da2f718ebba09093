#include "search/scheduler.h"

#include <spdlog/spdlog.h>

#include <algorithm>

namespace keima {

Scheduler::Scheduler(NextGame next_game, int batch_size)
    : next_game_(std::move(next_game)), batch_size_(batch_size) {}

// A back end may still be writing to a batch, if an exception ended the run.
Scheduler::~Scheduler() {
  for (Group& group : groups_) {
    for (Lane& lane : group.lanes) {
      try {
        if (lane.submitted) lane.evaluator->wait(lane.batch);
      } catch (const std::exception& error) {
        spdlog::debug("an abandoned batch failed: {}", error.what());
      }
    }
  }
}

bool Scheduler::step() {
  Group& group = groups_[turn_];
  turn_ = 1 - turn_;
  absorb(group);

  if (std::ssize(group.seats) < batch_size_) group.seats.resize(batch_size_);
  for (Seat& seat : group.seats) {
    seat.waiting = select_leaf(seat, &seat - group.seats.data() < batch_size_);
    if (!seat.waiting) continue;
    Evaluator& evaluator = seat.game->evaluator();
    Leaf& leaf = *seat.leaf;
    evaluator.add(lane_for(group, evaluator, leaf.position.shape()).batch, leaf.position,
                  leaf.evaluation, leaf.with_ownership, leaf.salt, leaf.playout_advantage);
  }
  for (Lane& lane : group.lanes) {
    if (lane.evaluator == nullptr) continue;
    lane.evaluator->submit(lane.batch);
    lane.submitted = true;
  }
  return std::ranges::any_of(groups_, [](const Group& any) {
    return std::ranges::any_of(any.seats, [](const Seat& seat) { return seat.game != nullptr; });
  });
}

void Scheduler::drain() {
  for (Group& group : groups_) absorb(group);
}

void Scheduler::absorb(Group& group) {
  for (Lane& lane : group.lanes) {
    if (!std::exchange(lane.submitted, false)) continue;
    std::exchange(lane.evaluator, nullptr)->wait(lane.batch);
    evaluations_ += std::ssize(lane.batch.requests);
    lane.batch.requests.clear();
  }
  for (Seat& seat : group.seats) {
    if (std::exchange(seat.waiting, false)) seat.game->search().absorb(*seat.leaf);
  }
}

// Plays moves and starts games until the seat has a leaf to evaluate.
bool Scheduler::select_leaf(Seat& seat, bool takes_new_games) {
  while (seat.game || (takes_new_games && (seat.game = next_game_()))) {
    Search& search = seat.game->search();
    if (!seat.leaf) seat.leaf.emplace(search.position());
    const Search::Gathered gathered = search.gather(*seat.leaf);
    if (gathered == Search::Gathered::leaf) return true;
    if (gathered == Search::Gathered::done && !seat.game->play_move()) seat.game.reset();
  }
  return false;
}

Scheduler::Lane& Scheduler::lane_for(Group& group, Evaluator& evaluator, Shape shape) {
  // Lanes in use come first.
  auto lane = std::ranges::find_if(group.lanes, [&](const Lane& any) {
    return any.evaluator == nullptr || (any.evaluator == &evaluator && any.shape == shape);
  });
  if (lane == group.lanes.end()) lane = group.lanes.emplace(lane);
  lane->evaluator = &evaluator;
  lane->shape = shape;
  return *lane;
}

}  // namespace keima
