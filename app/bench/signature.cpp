#include "app/bench/signature.h"

#include <fmt/format.h>

#include <algorithm>

#include "search/driver.h"

namespace keima {
namespace {

constexpr int kVisits = 24;
// Moves times parameters times points: a 9x9 game of the built-in network, or one move of a large.
constexpr int64_t kWork = 1'000'000'000;

}  // namespace

std::string search_signature(const Model& model, RunSettings settings) {
  settings.engine.seed = 0;
  const std::unique_ptr<Evaluator> evaluator = make_evaluator(model, settings.engine);
  Search search(settings.game.empty_position(), settings.search);
  const int64_t area = search.position().shape().area();
  const int64_t moves = std::clamp<int64_t>(kWork / (model.parameter_count() * area), 1, 2 * area);
  uint64_t hash = 0;
  while (search.position().move_count() < moves && !search.position().is_over()) {
    SearchPlan plan;
    plan.visits = kVisits;
    search.start(plan);
    run_search(search, *evaluator, {1, 1});
    const SearchResult result = search.result();
    for (const SearchResult::Candidate& candidate : result.candidates)
      hash = mix(mix(hash, candidate.move.bits()), candidate.visits);
    search.play(result.move);
  }
  return fmt::format("{:08x}", hash >> 32);
}

}  // namespace keima
