#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "net/eval/evaluator.h"
#include "search/search.h"

namespace keima {

// A game in progress, which always has a started search for its next move.
class ScheduledGame {
 public:
  virtual ~ScheduledGame() = default;

  virtual Search& search() = 0;
  // For the current search. The game keeps it alive until the next `play_move`.
  virtual Evaluator& evaluator() = 0;
  // Called when the search is done. False if that ends the game.
  virtual bool play_move() = 0;
};

// Steps many games on one thread, in two groups that take turns, so that a GPU works on one while
// the CPU selects in the other. A game has one leaf out at a time, so it never depends on the rest.
class Scheduler {
 public:
  // Gives null when there are no more games.
  using NextGame = std::function<std::unique_ptr<ScheduledGame>()>;

  Scheduler(NextGame next_game, int batch_size);
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;
  ~Scheduler();

  // When it shrinks, the games that are too many go on to their end.
  void set_batch_size(int batch_size) { batch_size_ = batch_size; }
  // Takes one group a leaf further. False once every game has ended.
  bool step();
  // Waits for all batches in flight.
  void drain();
  // Since the last call. Cache hits do not count.
  int64_t take_evaluation_count() { return std::exchange(evaluations_, 0); }

 private:
  struct Seat {
    std::unique_ptr<ScheduledGame> game;
    std::optional<Leaf> leaf;
    bool waiting = false;
  };

  // The leaves of one network and board size.
  struct Lane {
    Evaluator* evaluator = nullptr;  // Null while the lane is free.
    Shape shape;
    Batch batch;
    bool submitted = false;
  };

  struct Group {
    std::vector<Seat> seats;
    std::vector<Lane> lanes;
  };

  void absorb(Group& group);
  bool select_leaf(Seat& seat, bool takes_new_games);
  static Lane& lane_for(Group& group, Evaluator& evaluator, Shape shape);

  NextGame next_game_;
  int batch_size_;
  std::array<Group, 2> groups_;
  int turn_ = 0;
  int64_t evaluations_ = 0;
};

}  // namespace keima
