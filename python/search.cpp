// keima.Engine and keima.search.

#include <algorithm>

#include "api/networks.h"
#include "api/settings.h"
#include "base/error.h"
#include "core/notation.h"
#include "engine/levels.h"
#include "engine/pass_check.h"
#include "python/bindings.h"
#include "python/function_evaluator.h"
#include "python/game_in_progress.h"
#include "python/long_call.h"
#include "search/parallel_search.h"
#include "search/report.h"

namespace keima::python {
namespace {

using py::literals::operator""_a;

py::dict move_info_dict(const MoveInfo& move_info, Shape shape) {
  return py::dict("move"_a = vertex_text(move_info.move, shape), "visits"_a = move_info.visits,
                  "winrate"_a = move_info.value.winrate(), "score"_a = move_info.value.score,
                  "prior"_a = move_info.prior, "line"_a = vertex_list(move_info.line, shape));
}

// Keeps an evaluator, with its cache, from one search to the next.
class Searcher {
 public:
  Searcher(const py::object& network, GivenSettings given) : given_(std::move(given)) {
    const Settings settings(
        given_, {"engine", "search", "play.visits", "play.seconds", "play.level", "play.batch_size",
                 "play.komi_reach", "play.playout_advantage"});
    engine_ = settings.engine.resolved();
    const Model* model = as_model(network);
    evaluator_ = model != nullptr ? evaluator_for_clients(*model, engine_, settings.play)
                                  : function_evaluator(network, engine_);
  }

  py::dict search(const GameInProgress& game, const std::vector<Assignment>& limits) const {
    Settings settings(given_);
    GivenSettings{.values = limits}.apply(settings.options);
    const PlayOptions play = settings.play_limits();

    Position position = game.position();
    if (position.is_over()) position = resumed(std::move(position));
    Search search(position, settings.search);
    SearchPlan plan;
    plan.visits = play.visit_limit();
    plan.seed = engine_.seed;
    plan.ownership = OwnershipDetail::root;
    plan.prunes = true;
    plan.playout_advantage = play.playout_advantage;

    std::optional<SearchReport> report;
    std::optional<SearchResult> result;
    LongCall call;
    const Stopwatch clock;
    const auto is_late = [&] { return call.should_stop() || clock.seconds() >= play.seconds; };
    call.run([&] {
      Random random(mix(engine_.seed, position.board().hash()));
      hold_to_level(play.level, position, *evaluator_, random, plan);
      PassCheck pass_check(search, *evaluator_, plan);
      while (!result) {
        run_search(search, *evaluator_, {engine_.threads, play.batch_size}, is_late);
        if (!report) report = make_report(search, {.min_moves = 1});
        result = pass_check.conclude(is_late);
      }
    });
    return analysis(report.value(), result.value().move, position.shape());
  }

 private:
  static Position resumed(Position position) {
    if (position.has_no_result()) throw UsageError("the game has ended with no result");
    if (position.winner())
      throw UsageError("the game has ended with {}", position.variant()->winning_event());
    position.resume();
    return position;
  }

  static py::dict analysis(const SearchReport& report, Move move, Shape shape) {
    py::list candidates;
    for (const MoveInfo& move_info : report.moves)
      candidates.append(move_info_dict(move_info, shape));
    const MoveInfo& root = report.position;
    std::vector<float> policy = report.policy;
    for (float& share : policy) share = std::max(share, 0.0F);
    std::vector<float> ownership = root.ownership;
    ownership.resize(shape.area());
    return py::dict("move"_a = vertex_text(move, shape), "visits"_a = root.visits,
                    "winrate"_a = root.value.winrate(), "score"_a = root.value.score,
                    "prior"_a = to_array(policy, {shape.area() + 1}),
                    "ownership"_a = to_array(ownership, {shape.height, shape.width}),
                    "candidates"_a = candidates);
  }

  GivenSettings given_;
  EngineOptions engine_;
  std::unique_ptr<Evaluator> evaluator_;
};

}  // namespace

void bind_search(py::module_& module) {
  py::class_<Searcher>(module, "Searcher", py::module_local())
      .def(py::init<const py::object&, GivenSettings>())
      .def("search", &Searcher::search);
}

}  // namespace keima::python
