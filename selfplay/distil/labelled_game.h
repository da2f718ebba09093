#pragma once

#include <memory>
#include <vector>

#include "selfplay/game_record.h"

namespace keima {

// A game that gathers labels. Until it is over, it waits for the opinion of one position: the
// teacher's, or that of a cheaper network which only has to choose a move.
class LabelledGame {
 public:
  virtual ~LabelledGame() = default;

  virtual bool is_over() const = 0;
  virtual const Position& question() const = 0;
  virtual bool asks_teacher() const = 0;
  virtual void take_label(Label label) = 0;
  // A game that always asks the teacher is never given one.
  virtual void take_evaluation(const Evaluation& /*evaluation*/) {}
  // What is worth storing if the game goes no further. It may have no label.
  virtual GameRecord record() const = 0;
};

using LabelledGames = std::vector<std::unique_ptr<LabelledGame>>;

// Where games to label come from. Calls come one at a time.
class GameSupply {
 public:
  virtual ~GameSupply() = default;

  // The board of the next games, or nothing if there are no more.
  virtual std::optional<Shape> next_shape() = 0;
  // From 1 to `most` games on that board. `blank` is a record that names their teacher.
  virtual LabelledGames take(Shape shape, int most, const GameRecord& blank) = 0;
};

}  // namespace keima
