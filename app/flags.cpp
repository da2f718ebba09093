#include "app/flags.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <set>

#include "api/networks.h"
#include "app/output/console.h"
#include "base/error.h"
#include "base/text.h"

namespace keima {
namespace {

// Tells NAME=SPEC from a bare SPEC. A path may hold an equals sign, and a name may hold a slash.
bool has_own_name(const std::string& text) {
  const size_t equals = text.find('=');
  if (equals == std::string::npos || text.starts_with("gtp:")) return false;
  const bool may_be_named = is_known_spec(text.substr(equals + 1));
  if (text.find('/') < equals) return may_be_named && !is_known_spec(text);
  return may_be_named || !is_known_spec(text);
}

Entrant parse_player(const std::string& text) {
  if (has_own_name(text)) {
    const size_t equals = text.find('=');
    return {std::string(trim(text.substr(0, equals))), text.substr(equals + 1)};
  }
  const std::string name = usual_name(text);
  if (!is_valid_player_name(name))
    throw UsageError("no player's name can be made of '{}'; give it as NAME=SPEC", text);
  return {name, text};
}

// Networks that would get the same name, such as the `latest` of two runs, go by their paths.
void tell_apart(std::vector<Entrant>& players, const std::vector<std::string>& texts) {
  std::multiset<std::string> names;
  for (const Entrant& player : players) names.insert(to_nfc(player.name));
  for (size_t i = 0; i < players.size(); ++i) {
    Entrant& player = players[i];
    const bool is_bare = player.spec == texts[i];
    if (is_bare && names.count(to_nfc(player.name)) > 1 && is_valid_player_name(player.spec))
      player.name = player.spec;
  }
}

void add_own_setting(const std::string& text, std::vector<Entrant>& players) {
  const size_t colon = text.find(':');
  const auto player = std::ranges::find(players, to_nfc(text.substr(0, colon)),
                                        [](const Entrant& each) { return to_nfc(each.name); });
  if (colon == std::string::npos || player == players.end())
    throw UsageError("--with needs NAME:KEY=VALUE with the name of a player, not '{}'", text);
  player->settings.push_back(split_setting(text.substr(colon + 1), "--with"));
}

}  // namespace

Flag json_flag() { return {"json", "", "", "Write JSON lines to stdout"}; }

Flag force_flag() {
  return {"force", "", "", "Replace files that Keima did not write for the same purpose"};
}

std::vector<Flag> with_engine_flags(std::vector<Flag> flags) {
  flags.insert(
      flags.end(),
      {{"device", "NAME", "engine.device"},
       {"backend", "NAME", "engine.backend"},
       {"precision", "NAME", "engine.precision"},
       {"threads", "N", "engine.threads"},
       {"seed", "N", "engine.seed"},
       repeatable(
           {"config", "FILE", "", "Read settings from a TOML file, or a preset such as 9x9-gpu"}),
       repeatable({"set", "KEY=VALUE", "", "Change one setting; `keima options` lists them"})});
  return flags;
}

Flag net_flag() {
  return {"net", "FILE", "", "A network's file or name (default: the one built in)"};
}

Model chosen_network(const CommandLine& line) {
  const std::optional<std::string> name = line.text("net");
  return name ? named_network(*name) : built_in_network();
}

Flag playing_net_flag() {
  return {"net", "FILE", "",
          "A network's file or name (default: the one that `net use` chose, or the one built in)"};
}

Model playing_network(const CommandLine& line) {
  if (line.has("net") || network_in_use() == kDefaultNetwork) return chosen_network(line);
  const std::string name = network_in_use();
  // Going on with the built-in network would mislead, since a Go client hides our warnings.
  try {
    Model model = network_by_name(name);
    spdlog::info("The network is {}, which `keima net use` chose", name);
    return model;
  } catch (const Error& error) {
    throw Error(
        "cannot load what `keima net use` chose: {}; `keima net use default` goes back to "
        "the built-in network",
        error.what());
  }
}

void fit_default_visits(const CommandLine& line, const EngineOptions& machine, Settings& settings) {
  if (line.has("net") || machine.on_gpu()) return;
  const PublicNetwork* network = find_public_network(network_in_use());
  if (network == nullptr) return;
  if (!settings.options.was_set("play.visits")) settings.play.visits /= network->slowness;
  if (!settings.options.was_set("review.visits")) settings.review.visits /= network->slowness;
}

std::string network_name(const CommandLine& line) {
  return line.has("net") ? network_label(line.required("net")) : network_in_use();
}

Flag anchor_flag(std::string_view fallback) {
  return {
      "anchor", "NAME[=ELO]", "",
      fmt::format("The player whose rating is fixed, at 0 unless given (default: {})", fallback)};
}

std::vector<Flag> player_flags() {
  return {
      repeatable(
          {"player", "NAME=SPEC", "",
           "A network's file or name, random, rollout or gtp:COMMAND. Repeat it for each player"}),
      repeatable({"with", "NAME:KEY=VALUE", "",
                  "One player's own setting, such as new:visits=400 or new:precision=fp32"}),
      {"jobs", "N", "match.jobs"},
      {"log", "FILE", "",
       "Append the messages, and all that outside engines are asked and answer, to this file"}};
}

std::vector<Entrant> chosen_players(const CommandLine& line) {
  const std::vector<std::string> texts = line.all("player");
  std::vector<Entrant> players(texts.size());
  std::ranges::transform(texts, players.begin(), parse_player);
  tell_apart(players, texts);
  for (const std::string& text : line.all("with")) add_own_setting(text, players);
  return players;
}

void start_chosen_log(const CommandLine& line) {
  if (const std::optional<std::string> log = line.text("log")) log_to_file(*log);
}

}  // namespace keima
