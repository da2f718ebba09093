#pragma once

#include <memory>
#include <vector>

#include "net/evaluator.h"
#include "search/play_options.h"
#include "search/search.h"

namespace keima {

struct EngineSettings {
  PlayOptions play;
  SearchOptions search;
  int threads = 1;
  uint64_t seed = 0;
};

// One game and the player of it, so that a protocol has only to parse and print.
class Engine {
 public:
  Engine(std::unique_ptr<Evaluator> evaluator, const EngineSettings& settings, Position start);

  const Position& position() const { return search_.position(); }

  void new_game(Shape shape);
  void set_komi(float komi);
  // Either side may play at any time. False if the move is illegal; superko is left to the referee.
  bool play(Turn turn);
  // False if there is no move to take back.
  bool undo();
  // Searches, and plays the move that it gives.
  Move generate_move(Color player);

  // Those that the count removes: none, under rules that take every stone as alive.
  std::vector<Move> removed_stones();
  // Black's lead.
  float final_score();

 private:
  void replay(Shape shape, float komi);
  void give_turn_to(Color player);
  Move think(std::vector<Move> moves, double seconds);

  std::unique_ptr<Evaluator> evaluator_;
  EngineSettings settings_;
  Search search_;
  std::vector<Turn> turns_;
};

}  // namespace keima
