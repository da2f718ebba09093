#include <spdlog/spdlog.h>

#include <ranges>

#include "api/networks.h"
#include "api/settings.h"
#include "app/commands/commands.h"
#include "app/flags.h"
#include "app/output/console.h"
#include "base/build_info.h"
#include "base/error.h"
#include "base/os/files.h"
#include "base/os/system.h"
#include "base/text.h"
#include "gtp/analysis/query.h"
#include "gtp/analysis/server.h"
#include "net/eval/gpu_engine.h"

namespace keima {
namespace {

// Most of KataGo's settings tune its own search and back ends, and are passed over.
void apply_katago_settings(std::string_view text, char separator, const std::string& source,
                           AnalysisOptions& options) {
  for (const auto part : std::views::split(text, separator)) {
    std::string_view entry(part.begin(), part.end());
    entry = entry.substr(0, entry.find('#'));
    if (entry.find('=') == std::string_view::npos) continue;
    const Assignment setting = split_setting(entry, source);
    try {
      apply_katago_setting(setting.key, setting.value, options);
    } catch (const Error& error) {
      throw UsageError("{}: {}", source, error.what());
    }
  }
}

void run_analysis(const CommandLine& line) {
  Settings settings;
  for (const std::string& path : line.all("katago-config"))
    apply_katago_settings(to_utf8(read_file(path, 1 << 20)), '\n', path, settings.analysis);
  for (const std::string& text : line.all("override-config"))
    apply_katago_settings(text, ',', "-override-config", settings.analysis);
  line.settings().apply(settings.options);
  line.settings().require_keys_in(
      {"engine", "search", "analysis", "play.komi_reach", "play.batch_size"});
  const EngineOptions machine = settings.engine.resolved();
  std::unique_ptr<Evaluator> evaluator;
  {
    const Model model = playing_network(line);
    evaluator = playing_evaluator(model, machine, settings.play);
    // A query may name any board, but most are on the one that the network knows best.
    const int size = model.metadata.selfplay ? model.metadata.selfplay->size : 19;
    WarmUp(machine).finish(*evaluator, {size, size});
    spdlog::info("Keima {} started, ready to begin handling requests: {}, with the network {}",
                 version(), describe(machine, model, {size, size}), network_name(line));
  }
  serve_analysis(*evaluator,
                 {settings.analysis, settings.search, machine.threads, settings.play.batch_size,
                  !line.has("quit-without-waiting"), static_cast<uint64_t>(machine.seed)},
                 read_standard_input, standard_output());
}

}  // namespace

Command analysis_command() {
  return {
      "analysis",
      "",
      "Analyse positions over KataGo's JSON protocol",
      "It reads a query a line, and finishes them all when the input ends. KataGo's -model,\n"
      "-config, -override-config, -analysis-threads and -quit-without-waiting work too.\n\n"
      "  keima analysis --visits 1000 < queries.jsonl\n",
      with_engine_flags(
          {with_alias(playing_net_flag(), "-model"),
           {"visits", "N", "analysis.visits"},
           {"seconds", "S", "analysis.seconds"},
           with_alias({"searches", "N", "analysis.searches"}, "-analysis-threads"),
           with_alias(repeatable({"katago-config", "FILE", "",
                                  "Take limits and the point of view from a KataGo config"}),
                      "-config"),
           with_alias(repeatable({"override-config", "KEY=VALUE,...", "",
                                  "The same from the command line"}),
                      "-override-config"),
           with_alias({"quit-without-waiting", "", "", "End the pending queries with the input"},
                      "-quit-without-waiting")}),
      run_analysis};
}

}  // namespace keima
