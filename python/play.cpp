// Search, self-play and matches.

#include <cmath>

#include "api/match_session.h"
#include "api/networks.h"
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
#include "selfplay/shard_writer.h"
#include "selfplay/worker.h"
#include "train/run/checkpoint.h"

namespace keima::python {
namespace {

using py::literals::operator""_a;
using Words = std::vector<std::string>;

// `words` hold only --config and --set.
void apply_words(const Words& words, Settings& settings) {
  const Command command{"Python", "", "", "", with_engine_flags({}), nullptr};
  CommandLine(command, words).apply(settings);
}

// A network is a Model, or a function as function_evaluator takes it.
const Model* as_model(const py::object& network) {
  return py::isinstance<Model>(network) ? &network.cast<const Model&>() : nullptr;
}

py::dict move_info_dict(const MoveInfo& move_info, Shape shape) {
  return py::dict("move"_a = vertex_text(move_info.move, shape), "visits"_a = move_info.visits,
                  "winrate"_a = move_info.value.winrate(), "score"_a = move_info.value.score,
                  "prior"_a = move_info.prior, "line"_a = vertex_list(move_info.line, shape));
}

// Keeps an evaluator, with its cache, from one search to the next.
class Searcher {
 public:
  Searcher(const py::object& network, Words words) : words_(std::move(words)) {
    Settings settings;
    apply_words(words_, settings);
    engine_ = settings.engine.resolved();
    const Model* model = as_model(network);
    evaluator_ = model != nullptr ? evaluator_for_clients(*model, engine_, settings.play)
                                  : function_evaluator(network, engine_);
  }

  py::dict search(const GameInProgress& game, const SettingList& limits) const {
    Settings settings;
    apply_words(words_, settings);
    for (const auto& [key, value] : limits) settings.options.set(key, value);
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
    if (position.winner()) throw UsageError("the game has ended with the first capture");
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

  Words words_;
  EngineOptions engine_;
  std::unique_ptr<Evaluator> evaluator_;
};

std::vector<GameRecord> selfplay(const py::object& network, int64_t games, const Words& words,
                                 const std::optional<Path>& out, bool keeps,
                                 const py::object& progress) {
  Settings settings;
  apply_words(words, settings);
  settings.require_area_rules();
  const EngineOptions engine = settings.engine.resolved();
  const Model* model = as_model(network);
  const NamedNetwork named =
      model != nullptr ? NamedNetwork{network_name(*model), make_evaluator(*model, engine)}
                       : NamedNetwork{"python", function_evaluator(network, engine)};

  std::optional<ShardWriter> writer;
  if (out) writer.emplace(*out);
  std::vector<GameRecord> records;
  const auto store = [&](const GameRecord& game) {
    if (writer) writer->write(game);
    if (keeps) records.push_back(game);
  };
  const Stopwatch clock;
  // A function may well run on a GPU.
  const SelfplaySettings fitted = settings.on_device(model == nullptr || engine.on_gpu());
  Worker worker(
      fitted, engine.threads, engine.seed, [&] { return NamedNetwork(named); }, store, games);
  const auto report = [&] {
    const SelfplayCounts counts = worker.counts();
    const double rate = std::round(static_cast<double>(counts.evaluations) / clock.seconds());
    return progress(py::dict("games"_a = counts.games, "total"_a = games,
                             "positions"_a = counts.positions, "evals"_a = counts.evaluations,
                             "evals_per_second"_a = rate))
        .cast<bool>();
  };
  LongCall call(report);
  call.run([&] {
    worker.run([&] {
      if (writer) writer->sync_when_due();
      return call.should_stop();
    });
    if (writer) writer->sync();
  });
  report();
  return records;
}

Guest guest(const py::object& network, const std::string& description) {
  if (const Model* model = as_model(network)) {
    return [model](const std::string& name, const EngineOptions& engine, const Thinking& thinking) {
      return network_player(name, *model, engine, thinking);
    };
  }
  return [&](const std::string& name, const EngineOptions& engine, const Thinking& thinking) {
    const py::gil_scoped_acquire gil;
    return evaluator_player(name, description,
                            function_evaluator(network, own_engine(engine, name)), thinking);
  };
}

py::bytes match(const Words& words,
                const std::map<std::string, std::pair<py::object, std::string>>& networks,
                const py::object& progress) {
  Guests guests;
  for (const auto& [name, network] : networks) guests[name] = guest(network.first, network.second);
  const Command command = match_command();
  const CommandLine line(command, words);

  int64_t played = 0;
  int64_t total = 0;
  const auto report = [&] {
    return progress(py::dict("games"_a = played, "total"_a = total)).cast<bool>();
  };
  std::string json;
  LongCall call(report);
  call.run([&] {
    MatchSession session(line, guests);
    total = session.tournament().games_to_play();
    session.play([&] {
      played = session.tournament().games_played();
      return call.should_stop();
    });
    played = session.tournament().games_played();
    json = session.json_text();
  });
  report();
  return json;
}

}  // namespace

void bind_play(py::module_& module) {
  py::class_<Searcher>(module, "Searcher", py::module_local())
      .def(py::init<const py::object&, Words>())
      .def("search", &Searcher::search);
  module.def("selfplay", &selfplay);
  module.def("match", &match);
}

}  // namespace keima::python
