// The commands that list, fetch and choose named networks.

#include <spdlog/spdlog.h>

#include <map>
#include <nlohmann/json.hpp>

#include "api/networks.h"
#include "api/public/download.h"
#include "api/public/store.h"
#include "api/settings.h"
#include "app/bench/estimate.h"
#include "app/commands/commands.h"
#include "app/flags.h"
#include "app/output/console.h"
#include "base/error.h"
#include "base/os/system.h"
#include "base/text.h"

namespace keima {
namespace {

double megabytes(int64_t bytes) { return static_cast<double>(bytes) / 1e6; }

// What all three commands say about a built-in or a public network.
nlohmann::ordered_json named_network_json(const std::string& name) {
  nlohmann::ordered_json json = {{"name", name},
                                 {"path", nullptr},
                                 {"installed", true},
                                 {"built_in", is_built_in_network(name)},
                                 {"in_use", name == network_in_use()},
                                 {"summary", ""},
                                 {"bytes", 0},
                                 {"licence", "MIT"},
                                 {"licence_url", nullptr},
                                 {"url", nullptr},
                                 {"sha256", nullptr},
                                 {"elo", nullptr}};
  for (const BuiltInNetwork& network : built_in_networks()) {
    if (network.name == name)
      json.update({{"summary", network.summary}, {"bytes", network.bytes().size()}});
  }
  if (const PublicNetwork* network = find_public_network(name)) {
    json.update({{"path", installed_path(*network).string()},
                 {"installed", is_installed(*network)},
                 {"summary", network->summary},
                 {"bytes", network->bytes},
                 {"licence", network->licence.name},
                 {"licence_url", network->licence.url},
                 {"url", download_url(*network, std::nullopt)},
                 {"sha256", network->sha256}});
    if (network->elo) json["elo"] = *network->elo;
  }
  return json;
}

const std::string& name_operand(const CommandLine& line) {
  const std::string& name = line.operand();
  if (is_network_name(name)) return name;
  if (std::error_code unreadable; std::filesystem::exists(name, unreadable))
    throw UsageError("no network is named '{}'; to play with a file or a run, give --net", name);
  const std::string hint = suggestion(name, network_names());
  throw UsageError("no network is named '{}'{}", name,
                   hint.empty() ? "; `keima net list` shows the names" : hint);
}

std::string name_or_default(const PublicNetwork* network) {
  return std::string(network != nullptr ? network->name : kDefaultNetwork);
}

void print_listed_network(const nlohmann::ordered_json& json) {
  std::string state = json["installed"] ? "installed" : "";
  if (json["built_in"]) state = "built in";
  if (json["in_use"]) state = json["installed"] ? "in use" : "MISSING";
  print_line(fmt::format("{:18} {:9} {:6.1f} {:>6} {:>8}  {:9}  {}",
                         json["name"].get<std::string>(), state, megabytes(json["bytes"]),
                         json["elo"].is_null() ? "" : json["elo"].dump(),
                         short_count(json["evals_per_second"]), json["licence"].get<std::string>(),
                         json["summary"].get<std::string>()));
}

void run_net_list(const CommandLine& line) {
  const EngineOptions engine = Settings(line.settings(), {"engine"}).engine.resolved();
  std::vector<std::string> names;
  std::map<std::string_view, double> rates;
  for (const BuiltInNetwork& network : built_in_networks()) {
    names.emplace_back(network.name);
    rates[network.name] = quick_rate(network_by_name(names.back()), engine);
  }
  for (const PublicNetwork& network : public_networks()) {
    names.emplace_back(network.name);
    rates[network.name] = estimated_rate(network.trunk, engine);
  }
  for (auto& [name, rate] : rates) rate = rounded(rate, 1e3);
  const std::string best = name_or_default(
      best_public_network([&](const PublicNetwork& network) { return rates[network.name]; }));

  if (!line.has("json")) {
    print_line(fmt::format("{:18} {:9} {:>6} {:>6} {:>8}  Licence", "Name", "State", "MB", "Elo",
                           "Evals/s"));
  }
  for (const std::string& name : names) {
    nlohmann::ordered_json json = named_network_json(name);
    json.update({{"evals_per_second", rates[name]}, {"best", name == best}});
    line.has("json") ? print_json(json) : print_listed_network(json);
  }
  if (line.has("json")) return;
  print_line("\nElo is KataGo's rating at equal visits.");
  print_line(fmt::format("The speeds are estimates for 19x19, with {}.", describe(engine)));
  print_line(fmt::format("At those speeds, the best is {}.", best));
  if (!engine.on_gpu() && nvidia_driver_present())
    print_line("For the speeds on your GPU, give --device cuda.");
  print_line(fmt::format("Fetched networks are kept in {}.", networks_folder().string()));
}

std::string pick_best_network(const EngineOptions& engine) {
  double rate = 0;
  const PublicNetwork* best = best_public_network(
      [&](const PublicNetwork& network) { return rate = estimated_rate(network.trunk, engine); });
  if (best != nullptr) {
    spdlog::info(
        "The best network here is {}, at an estimated {} evaluations a second on 19x19 "
        "with {}",
        best->name, short_count(rate), describe(engine));
  } else {
    spdlog::info("The best network here is the built-in one, since the others are too slow with {}",
                 describe(engine));
  }
  return name_or_default(best);
}

bool fetch_with_progress(const PublicNetwork& network, const std::optional<std::string>& source) {
  const std::string url = download_url(network, source);
  catch_stop_signals();
  ProgressLine progress;
  Stopwatch clock;
  int64_t first = network.bytes;
  return install_network(network, url, [&](int64_t bytes) {
    // The pace leaves out what an earlier command fetched.
    if (bytes < first) {
      first = bytes;
      clock = Stopwatch();
    }
    progress.update([&] {
      std::string text = fmt::format("{}%, {:.1f} of {:.1f} MB", 100 * bytes / network.bytes,
                                     megabytes(bytes), megabytes(network.bytes));
      if (bytes == first) return text;
      const double pace = megabytes(bytes - first) / clock.seconds();
      return fmt::format("{}, {:.1f} MB/s, {} left", text, pace,
                         clock_text(megabytes(network.bytes - bytes) / pace));
    });
  });
}

void run_net_get(const CommandLine& line) {
  const Settings settings(line.settings(), {"engine"});
  const bool picks = name_operand(line) == kBestNetwork;
  const std::string name = picks ? pick_best_network(settings.engine.resolved()) : line.operand();
  const PublicNetwork* network = find_public_network(name);
  const bool is_fetched = network != nullptr && fetch_with_progress(*network, line.text("source"));
  if (picks) remember(Remembered::best, name);

  nlohmann::ordered_json json = named_network_json(name);
  json["fetched"] = is_fetched;
  if (line.has("json")) return print_json(json);
  print_line(network == nullptr
                 ? fmt::format("{} is built in, so there is nothing to fetch.", name)
                 : fmt::format("{} is {} in {}.", name, is_fetched ? "now" : "already",
                               installed_path(*network).string()));
  if (!json["in_use"])
    print_line(fmt::format("To play and review with it, run `keima net use {}`.", name));
}

void run_net_use(const CommandLine& line) {
  // What `best` means now is stored, so that a later `net get best` does not change the choice.
  const std::string name = own_network_name(name_operand(line));
  const PublicNetwork* network = find_public_network(name);
  if (network != nullptr) require_intact(*network);
  name == kDefaultNetwork ? forget(Remembered::chosen) : remember(Remembered::chosen, name);

  if (line.has("json")) return print_json(named_network_json(name));
  print_line(fmt::format("Keima now plays and reviews with {}, unless you give --net.", name));
  if (network == nullptr || network->slowness == 1) return;
  print_line(fmt::format(
      "It is slow on a CPU, so there it gets 1/{} of the usual visits, unless you give --visits.",
      network->slowness));
}

// On a GPU each design needs a first contact, which is too slow for a mere list.
std::vector<Flag> with_cpu_as_default(std::vector<Flag> flags) {
  for (Flag& flag : flags) {
    if (flag.name == "device") flag = with_default(flag, "cpu");
  }
  return flags;
}

}  // namespace

Command net_list_command() {
  return {"net list",
          "",
          "List the built-in and public networks, with their speed here",
          "It downloads nothing. The speeds are estimates from a short test.\n\n"
          "  keima net list\n"
          "  keima net list --device cuda\n",
          with_cpu_as_default(with_engine_flags({json_flag()})),
          run_net_list};
}

Command net_get_command() {
  return {"net get",
          "NAME",
          "Download a public network, and check it",
          "NAME is one that `net list` shows, or `best`, which picks by this machine's speed.\n"
          "KEIMA_NETWORKS names the folder (default: ~/.local/share/keima/networks).\n\n"
          "  keima net get best\n"
          "  keima net get b10c128 --source file:///media/stick/\n",
          with_engine_flags(
              {{"source", "URL", "",
                "Another address of the same file, or of its folder, such as file:///media/stick/"},
               json_flag()}),
          run_net_get};
}

Command net_use_command() {
  return {"net use",
          "NAME",
          "Choose the network that plays and reviews when no --net is given",
          "It applies to gtp, analysis, serve, review, endgame and solve.\n\n"
          "  keima net use best       # the one that `net get best` picked\n"
          "  keima net use default    # back to the one built in\n",
          {json_flag()},
          run_net_use};
}

}  // namespace keima
