#include <spdlog/spdlog.h>

#include "api/networks.h"
#include "api/settings.h"
#include "app/commands/commands.h"
#include "app/flags.h"
#include "app/output/console.h"
#include "base/config_file.h"
#include "base/os/heap.h"
#include "base/os/process.h"
#include "base/os/system.h"
#include "core/notation.h"
#include "web/routes/routes.h"

namespace keima {
namespace {

constexpr int kDefaultPort = 8361;
constexpr int kSparePorts = 20;
constexpr const char* kLoopback = "127.0.0.1";

// A run's network is offered the board that it learnt. People expect dead stones to be removed, so
// of its rules only a variant carries over.
GameSpec first_game(const Settings& settings, const std::optional<RunFolder>& run) {
  GameSpec game = settings.game;
  if (game.shape.width != game.shape.height)
    throw UsageError("a new game in the browser has a square board, not {}",
                     shape_text(game.shape));
  if (!run) return game;
  Settings stored;
  load_config(run->config(), stored.options);
  if (!settings.options.was_set("game.size")) {
    const int side = stored.game.shape.longer_side();
    game.shape = {side, side};
  }
  if (!settings.options.was_set("game.rules") && stored.game.variant() != nullptr)
    game.rules = stored.game.rules;
  return game;
}

Listener listener_of(const CommandLine& line) {
  const double port = line.number("port", kDefaultPort, 0, 65'535);
  if (port != std::floor(port)) throw UsageError("--port must be a whole number");
  const std::string host = line.text("host").value_or(kLoopback);
  return {host, static_cast<int>(port), line.has("port") ? 0 : kSparePorts, line.all("allow-host"),
          is_loopback(host) ? "" : new_token()};
}

void announce(const CommandLine& line, const Listener& listener, int port) {
  if (!listener.token.empty()) {
    spdlog::info(
        "Other machines can reach {}, so the address has a token. Whoever knows it can use the "
        "engine and the run",
        listener.host);
  }
  std::string host = listener.host;
  if (host == "0.0.0.0" || host == "::") host = "localhost";
  if (host.find(':') != std::string::npos) host = "[" + host + "]";
  const std::string url = fmt::format("http://{}:{}/{}", host, port,
                                      listener.token.empty() ? "" : listener.token + "/");
  if (line.has("json")) {
    print_json({{"url", url}});
  } else {
    print_line("The board is at " + url + " until Ctrl-C");
  }
  if (!line.has("no-browser") && terminal_columns()) open_in_browser(url);
}

void run_serve(const CommandLine& line) {
  share_one_heap();
  Settings settings(line.settings(), {"engine", "game.size", "game.rules", "search", "play",
                                      "review", "analysis.width", "gtp.lag", "gtp.clock_seconds",
                                      "gtp.resign_winrate", "gtp.opening_temperature"});
  const Listener listener = listener_of(line);
  std::optional<RunFolder> run;
  if (line.has("run")) run.emplace(line.required("run"));
  if (run && !run->exists()) throw Error("{} is no run folder", run->root().string());
  const GameSpec game = first_game(settings, run);
  Model model = playing_network(line);
  PlayerPool players(settings, model, network_name(line), run);
  // A run's generations share the settings, and are not slow.
  if (!run) fit_default_visits(line, players.machine(), settings);
  players.warm_up(game.shape);
  const std::string engine = describe(players.machine(), std::exchange(model, {}), game.shape);

  std::vector<Route> routes = page_routes(players, game);
  for (const auto& more : {record_routes(), file_routes(players), engine_routes(players),
                           run ? run_routes(*run) : std::vector<Route>()})
    routes.insert(routes.end(), more.begin(), more.end());
  catch_stop_signals();
  spdlog::info("The engine is {}, with the network {}", engine, network_name(line));
  serve_http(listener, routes, [&](int port) { announce(line, listener, port); });
}

}  // namespace

Command serve_command() {
  return {
      "serve",
      "",
      "Play, review and watch a run on a board in the browser",
      "It prints the page's address, and on a desktop opens it.\n\n"
      "  keima serve\n"
      "  keima serve --run runs/9x9\n"
      "  keima serve --net katago.bin.gz --size 19 --seconds 3\n",
      with_engine_flags(
          {{"run", "DIR", "", "A run to watch, whose generations can be played"},
           playing_net_flag(),
           {"port", "N", "", "0 is any free port (default: 8361, or the next that is free)"},
           {"host", "ADDRESS", "",
            "The address to listen on (default: 127.0.0.1). Any but loopback adds a token"},
           repeatable({"allow-host", "NAME", "", "A name of this machine that browsers may use"}),
           {"no-browser", "", "", "Do not open the page"},
           {"visits", "N", "play.visits"},
           {"seconds", "S", "play.seconds"},
           {"level", "L", "play.level", "The strength that a new game offers, from 1 to 10"},
           {"size", "N", "game.size", "The board size that a new game offers"},
           with_default({"rules", "NAME", "game.rules"}, "chinese"),
           json_flag()}),
      run_serve};
}

}  // namespace keima
