// keima.Engine and keima.search.

#include <algorithm>

#include "api/networks.h"
#include "api/settings.h"
#include "base/error.h"
#include "core/notation.h"
#include "engine/player.h"
#include "python/bindings.h"
#include "python/function_evaluator.h"
#include "python/game_in_progress.h"
#include "python/long_call.h"
#include "variants/coupon_adapter.h"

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
    // Unless it is told otherwise, a search takes all its visits and gives its best move.
    given_.defaults.push_back({"play.early_stop", "false"});
    const Settings settings(given_, {"engine", "search", "play", "gtp.opening_temperature"});
    engine_ = settings.engine.resolved();
    if (const Model* model = as_model(network)) {
      const py::gil_scoped_release release;  // First contact may take seconds.
      evaluator_ = playing_evaluator(*model, engine_, settings.play);
    } else {
      evaluator_ = with_coupon_adapter(function_evaluator(network, engine_));
    }
  }

  py::dict search(const GameInProgress& game, const std::vector<Assignment>& limits,
                  bool reuses_tree) {
    Settings settings(given_);
    GivenSettings{.values = limits}.apply(settings.options);
    PlayerSettings playing = settings.player_settings(engine_);
    if (!given_.has("gtp.opening_temperature")) playing.play.opening_temperature = 0;
    Position position = game.position();
    if (position.is_over()) position = resumed(std::move(position));

    // The GIL guards `kept_`, and a second thread that finds it taken starts a tree of its own.
    std::unique_ptr<Player> player = reuses_tree ? std::move(kept_) : nullptr;
    if (!player) player = std::make_unique<Player>(evaluator_, playing);
    player->settings().play = playing.play;

    std::optional<SearchReport> report;
    Decision decision;
    LongCall call;
    // A second search, by the pass check, looks at only a few of the moves.
    const auto keep_first = [&](const SearchReport& found) {
      if (!report) report = found;
    };
    call.run([&] {
      decision = player->choose_move(position, Clock(), MoveRequest::suggest,
                                     {.should_stop = [&] { return call.should_stop(); },
                                      .on_report = keep_first,
                                      .shape = {.min_moves = 1},
                                      .ownership = OwnershipDetail::root,
                                      .prunes = true});
    });
    if (reuses_tree) kept_ = std::move(player);
    return analysis(report.value(), decision.move, position.shape());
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
  std::shared_ptr<Evaluator> evaluator_;
  std::unique_ptr<Player> kept_;  // With the tree of the last search that asked for reuse.
};

}  // namespace

void bind_search(py::module_& module) {
  py::class_<Searcher>(module, "Searcher", py::module_local())
      .def(py::init<const py::object&, GivenSettings>())
      .def("search", &Searcher::search);
}

}  // namespace keima::python
