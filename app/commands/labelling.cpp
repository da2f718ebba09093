#include "app/commands/labelling.h"

#include <spdlog/spdlog.h>

#include "api/networks.h"
#include "app/output/console.h"
#include "app/output/worker_summary.h"
#include "base/os/system.h"
#include "selfplay/distil/labeller.h"
#include "selfplay/distil/made_games.h"
#include "train/run/teacher_source.h"

namespace keima {

Flag teacher_flag() {
  return {"teacher", "NET", "distil.teacher",
          "The file or name of a network to distil. With it, --size defaults to 19"};
}

Model load_teacher(const RunSettings& settings) {
  const std::string& name = settings.distil.teacher;
  return is_network_name(name) ? network_by_name(name) : named_network(name);
}

void label_games(const CommandLine& line, const RunSettings& settings, const GameFolders& folders,
                 const NetworkSource& player, const std::function<bool()>& has_player,
                 const std::function<void()>& refresh) {
  const Model model = load_teacher(settings);
  const auto teacher = std::make_shared<Teacher>(model, teacher_name(model), settings.engine);
  const int64_t games = line.count("games").value_or(std::numeric_limits<int64_t>::max());
  Labeller labeller(
      folders, teacher,
      make_new_games(settings.game.shape, settings.distil, settings.engine.seed, has_player, games),
      player, settings.engine, settings.distil.batch_size);
  catch_stop_signals();
  spdlog::info("Labelling games with {} into {}: {}", teacher->name(), folders.shards.string(),
               describe(settings.engine));

  const WorkerSummary summary("label");
  ProgressLine progress;
  Stopwatch since_refresh;
  labeller.run([&] {
    progress.update([&] { return summary.text(labeller.counts()); });
    if (since_refresh.seconds() >= 1) {
      refresh();
      since_refresh = {};
    }
    return stop_requested();
  });
  labeller.stop();

  summary.print(labeller.counts(), line.has("json"));
}

}  // namespace keima
