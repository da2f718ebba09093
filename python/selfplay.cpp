// keima.selfplay.

#include <cmath>

#include "api/settings.h"
#include "net/eval/gpu_engine.h"
#include "python/bindings.h"
#include "python/function_evaluator.h"
#include "python/long_call.h"
#include "selfplay/shard_writer.h"
#include "selfplay/worker.h"
#include "train/run/checkpoint.h"

namespace keima::python {
namespace {

using py::literals::operator""_a;

std::vector<GameRecord> selfplay(const py::object& network, int64_t games,
                                 const GivenSettings& given, const std::optional<Path>& out,
                                 bool keeps, const py::object& progress) {
  const Settings settings(given, {"engine", "game", "search", "selfplay"});
  // Unlike the command, it saves no unfinished games.
  if (given.has("selfplay.save_seconds")) given.refuse("selfplay.save_seconds");
  settings.require_playable_rules();
  const EngineOptions engine = settings.engine.resolved();
  const Model* model = as_model(network);
  NamedNetwork named{"python", nullptr};
  int gpu_games = 0;
  if (model != nullptr) {
    const py::gil_scoped_release release;  // First contact may take seconds.
    named = {network_name(*model), make_evaluator(*model, engine)};
    gpu_games = games_to_fill(engine, *named.evaluator, settings.game.shape);
  } else {
    named.evaluator = function_evaluator(network, engine);
  }

  std::optional<ShardWriter> writer;
  if (out) writer.emplace(*out);
  std::vector<GameRecord> records;
  const auto store = [&](const GameRecord& game) {
    if (writer) writer->write(game);
    if (keeps) records.push_back(game);
  };
  const Stopwatch clock;
  // A function may well run on a GPU.
  const SelfplaySettings fitted =
      settings.on_device(model == nullptr || engine.on_gpu(), gpu_games);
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

}  // namespace

void bind_selfplay(py::module_& module) { module.def("selfplay", &selfplay); }

}  // namespace keima::python
