#include <spdlog/spdlog.h>

#include <iostream>

#include "app/networks.h"
#include "base/build_info.h"
#include "gtp/protocol.h"

namespace keima {
namespace {

void run_gtp(const CommandLine& line) {
  Settings settings;
  line.apply(settings);
  const PlayOptions play = settings.play_limits();
  const EngineOptions machine = settings.engine.resolved();
  Engine engine(make_evaluator(chosen_network(line), machine),
                {play, settings.search, machine.threads, static_cast<uint64_t>(machine.seed)},
                settings.game.empty_position());
  spdlog::info("Keima {} is ready for GTP: {}", version(), describe(machine));
  serve_gtp(engine, std::cin, std::cout);
}

}  // namespace

Command gtp_command() {
  return {"gtp",
          "",
          "Play over the Go Text Protocol",
          "Give this command to a Go client, or type `genmove b`, `play w e5` and `showboard`.\n\n"
          "  keima gtp --net runs/9x9/latest.safetensors --seconds 2\n",
          with_engine_flags({net_flag(),
                             {"visits", "N", "play.visits"},
                             {"seconds", "S", "play.seconds"},
                             with_default({"rules", "NAME", "game.rules"}, "chinese")}),
          run_gtp};
}

}  // namespace keima
