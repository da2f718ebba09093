#include <spdlog/spdlog.h>

#include <chrono>
#include <cstdlib>
#include <future>

#include "api/networks.h"
#include "api/settings.h"
#include "app/commands/commands.h"
#include "app/flags.h"
#include "app/output/console.h"
#include "base/build_info.h"
#include "base/os/system.h"
#include "gtp/protocol.h"
#include "match/baselines.h"

namespace keima {
namespace {

void run_gtp(const CommandLine& line) {
  Settings settings(line.settings(), {"engine", "game", "search", "play", "gtp", "analysis.width"});
  settings.gtp.ponder |= line.has("ponder");
  const EngineOptions machine = settings.engine.resolved();
  fit_default_visits(line, machine, settings);
  const PlayerSettings playing = settings.player_settings(machine);
  const Position start = settings.game.empty_position();
  const Game game(start.shape(), start.rules(), start.komi());
  GameSaver saver(line.text("save"));
  LineReader input(read_standard_input, kMaxGtpLineBytes);
  auto loading = std::async(
      machine.on_gpu() ? std::launch::async : std::launch::deferred,
      [&, model = playing_network(line)] {
        std::shared_ptr<Evaluator> evaluator = playing_evaluator(model, machine, settings.play);
        spdlog::info("Keima {} is ready for GTP with the network {}: {}", version(),
                     network_name(line), describe(machine, model, start.shape()));
        return evaluator;
      });
  if (machine.on_gpu()) {
    // First contact may take most of a minute. Until then, a session with no network answers.
    Session waiting{Player(std::make_shared<UniformEvaluator>(), playing),
                    game,
                    GameSaver(std::nullopt),
                    std::move(input),
                    standard_output(),
                    settings.gtp};
    const bool goes_on = answer_introductions(waiting, [&] {
      return loading.wait_for(std::chrono::milliseconds(10)) == std::future_status::ready;
    });
    // There is no game to save, and returning would wait for the contact to end.
    if (!goes_on) {
      require_standard_output();
      std::_Exit(EXIT_SUCCESS);
    }
    input = std::move(waiting.input);
  }
  Session session{Player(loading.get(), playing),
                  game,
                  std::move(saver),
                  std::move(input),
                  standard_output(),
                  settings.gtp};
  session.force = line.has("force");
  session.default_visits = settings.play.visits;
  session.warm_up = WarmUp(machine);
  serve_gtp(session);
  session.saver.throw_if_failed();
}

}  // namespace

Command gtp_command() {
  return {"gtp",
          "",
          "Play over the Go Text Protocol",
          "Give this command to a Go client, or type `genmove b`, `play w e5` and `showboard`.\n\n"
          "  keima gtp --net runs/9x9/latest.safetensors --seconds 2\n"
          "  keima gtp --rules japanese --ponder --lag 1 --save games\n",
          with_engine_flags({playing_net_flag(),
                             {"visits", "N", "play.visits"},
                             {"seconds", "S", "play.seconds"},
                             {"level", "L", "play.level"},
                             {"size", "N", "game.size"},
                             with_default({"rules", "NAME", "game.rules"}, "chinese"),
                             {"lag", "S", "gtp.lag"},
                             {"resign", "WINRATE", "gtp.resign_winrate"},
                             {"ponder", "", "", "Think during the opponent's turn"},
                             {"save", "DIR", "", "Keep every game that it plays, as SGF"},
                             force_flag()}),
          run_gtp};
}

}  // namespace keima
