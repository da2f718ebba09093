#include "gtp/engine.h"

#include "base/stopwatch.h"
#include "core/scoring.h"
#include "search/ending.h"
#include "search/parallel_search.h"

namespace keima {

Engine::Engine(std::unique_ptr<Evaluator> evaluator, const EngineSettings& settings, Position start)
    : evaluator_(std::move(evaluator)),
      settings_(settings),
      search_(std::move(start), settings.search) {}

void Engine::new_game(Shape shape) {
  turns_.clear();
  replay(shape, position().komi());
}

void Engine::set_komi(float komi) { replay(position().shape(), komi); }

bool Engine::undo() {
  if (turns_.empty()) return false;
  turns_.pop_back();
  replay(position().shape(), position().komi());
  return true;
}

void Engine::replay(Shape shape, float komi) {
  Position replayed(shape, position().rules(), komi);
  for (const auto& [player, move] : turns_) {
    replayed.set_to_move(player);
    replayed.play(move);
  }
  search_.reset(replayed);
}

void Engine::give_turn_to(Color player) {
  if (player == position().to_move()) return;
  Position turned = position();
  turned.set_to_move(player);
  search_.reset(turned);
}

bool Engine::play(Turn turn) {
  Position turned = position();
  turned.set_to_move(turn.player);
  const Legality legality = turned.legality(turn.move);
  if (legality != Legality::legal && legality != Legality::superko) return false;
  give_turn_to(turn.player);
  search_.play(turn.move);
  turns_.push_back(turn);
  return true;
}

Move Engine::generate_move(Color player) {
  const Stopwatch clock;
  give_turn_to(player);
  Move move = think({}, settings_.play.seconds);
  if (move.is_pass()) {
    std::vector<Move> better = moves_before_passing(position(), *evaluator_);
    if (!better.empty()) move = think(std::move(better), settings_.play.seconds - clock.seconds());
  }
  play({player, move});
  return move;
}

Move Engine::think(std::vector<Move> moves, double seconds) {
  const Stopwatch clock;
  SearchPlan plan;
  plan.visits = settings_.play.visit_limit();
  plan.moves = std::move(moves);
  plan.seed = settings_.seed;
  search_.start(std::move(plan));
  run_search(search_, *evaluator_, {settings_.threads, settings_.play.batch_size},
             [&] { return clock.seconds() >= seconds; });
  return search_.result().move;
}

std::vector<Move> Engine::removed_stones() {
  if (!position().rules().removes_dead_stones) return {};
  return dead_stones(position(), *evaluator_);
}

float Engine::final_score() { return score(position(), removed_stones()); }

}  // namespace keima
