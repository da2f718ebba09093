#include "api/players.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <map>

#include "api/networks.h"
#include "api/settings.h"
#include "base/error.h"
#include "base/text.h"
#include "match/match_player.h"
#include "net/eval/gpu_engine.h"
#include "net/format/network_file.h"

namespace keima {
namespace {

constexpr size_t kMaxNameBytes = 64;
constexpr std::string_view kOutsidePrefix = "gtp:";
// One rollout says little, so the search must spread its visits widely.
constexpr double kRolloutCPuct = 8;
constexpr std::array<std::string_view, 4> kPlayerKeysOfGtp = {
    "gtp.lag", "gtp.clock_seconds", "gtp.resign_winrate", "gtp.opening_temperature"};

bool is_outside(const std::string& spec) { return spec.starts_with(kOutsidePrefix); }

std::string outside_command(const std::string& spec) {
  return std::string(trim(std::string_view(spec).substr(kOutsidePrefix.size())));
}

// Shells leave a tilde alone in the middle of a word.
Path path_of_spec(const std::string& spec) {
  const char* home = std::getenv("HOME");
  return spec.starts_with("~/") && home != nullptr ? Path(home) / spec.substr(2) : Path(spec);
}

void require_valid(const std::vector<Entrant>& entrants) {
  std::map<std::string, std::string> specs;
  for (const auto& [name, spec, settings, factory] : entrants) {
    if (!is_valid_player_name(name)) {
      throw UsageError(
          "a player's name is 1 to {} bytes of UTF-8 on one line with no colon, not '{}'",
          kMaxNameBytes, name);
    }
    if (!factory && (spec.empty() || (is_outside(spec) && outside_command(spec).empty())))
      throw UsageError("the player {} needs a network or a command, not '{}'", name, spec);
    const auto [other, is_new] = specs.try_emplace(to_nfc(name), spec);
    if (!is_new) {
      throw UsageError("two players are named '{}' ({} and {}); give each a name of its own", name,
                       other->second, spec);
    }
    if (settings.empty()) continue;
    if (is_outside(spec))
      throw UsageError("{} is an outside engine, so its settings belong in its command", name);
    if (spec == "random") throw UsageError("{} plays at random, and has no settings", name);
  }
}

// Takes a key with or without its section.
std::string own_key(const std::string& word) {
  const Settings defaults;
  std::vector<std::string> keys;
  for (const Option& option : defaults.options.all()) {
    const std::string& key = option.key;
    if (!key.starts_with("play.") && !key.starts_with("search.") && !key.starts_with("engine.") &&
        std::ranges::count(kPlayerKeysOfGtp, key) == 0)
      continue;
    if (key == word || key.ends_with("." + word)) return key;
    keys.push_back(key);
  }
  throw UsageError(
      "a player's own setting is a key of [play], [search] or [engine], or one of {}, not '{}'{}",
      fmt::join(kPlayerKeysOfGtp, ", "), word, suggestion(word, keys));
}

bool has_own(const Entrant& entrant, std::string_view key) {
  return std::ranges::count(entrant.settings, key, &Assignment::key) > 0;
}

Model network_of_spec(const std::string& spec) {
  // Like "random" and "rollout", this spec means the same whatever files there are.
  if (spec == kDefaultNetwork) return built_in_network();
  if (is_network_name(spec)) return named_network(spec);
  const Path path = path_of_spec(spec);
  if (!std::filesystem::exists(path) && !path.has_extension()) {
    throw Error(
        "the player '{}' is no network file, name from `keima net list`, random or rollout; an "
        "engine is gtp:COMMAND",
        spec);
  }
  return load_network(network_file(path));
}

// It starts from what `keima gtp` would do with the same settings.
PlayerSettings settings_of(const Entrant& entrant, const Settings& own,
                           const Conditions& conditions) {
  const EngineOptions machine = own.engine.resolved();
  PlayerSettings settings = for_match(own.player_settings(machine, conditions.match.has_clock()));
  PlayOptions& play = settings.play;
  if (has_own(entrant, "play.seconds") && !has_own(entrant, "play.visits") &&
      play.seconds != kNoLimit)
    play.visits = kNoLimit;
  // A level means what it does in GTP, whatever a match's default visits are.
  if (own.options.was_set("play.level") && !own.options.was_set("play.visits") &&
      play.visits != kNoLimit)
    play.visits = PlayOptions().visits;
  if (play.visits == kNoLimit || own.options.was_set("play.batch_size"))
    play.batch_size = own.play.batch_size;
  // The [gtp] section of a config file is for the GTP engine, so these count only as a player's
  // own.
  if (has_own(entrant, "gtp.lag")) play.lag = own.play.lag;
  if (has_own(entrant, "gtp.clock_seconds")) play.clock_seconds = own.play.clock_seconds;
  if (has_own(entrant, "gtp.resign_winrate")) play.resign_winrate = own.play.resign_winrate;
  if (has_own(entrant, "gtp.opening_temperature"))
    play.opening_temperature = own.play.opening_temperature;
  if (has_own(entrant, "engine.threads")) settings.threads = machine.threads;
  if (entrant.spec == "rollout" && !own.options.was_set("search.exploration"))
    settings.search.c_puct = kRolloutCPuct;
  return settings;
}

// Defaults are left out, so that a match can go on under a later release.
void note_settings(const Entrant& entrant, const GivenSettings& common, const Settings& own,
                   Identity& identity) {
  for (const Option& option : own.options.all()) {
    const std::string& key = option.key;
    const bool changes_play = key.starts_with("search.") || key == "play.batch_size" ||
                              key == "play.level" || key == "play.exact_endgames" ||
                              key == "play.early_stop" || key == "play.playout_advantage" ||
                              key == "engine.precision";
    const bool counts_if_own = key == "engine.threads" || key.starts_with("gtp.");
    // A folder of 0.15.0 lacks the komi_reach of its config file, and must still resume.
    const bool is_given_reach =
        key == "play.komi_reach" && (common.has(key) || has_own(entrant, key));
    if (is_given_reach || (changes_play && own.options.was_set(key)) ||
        (counts_if_own && has_own(entrant, key)))
      identity[key] = option.get();
  }
}

Competitor make_player(Entrant entrant, const GivenSettings& common, const Conditions& conditions) {
  if (is_outside(entrant.spec)) return outside_player(entrant.name, outside_command(entrant.spec));
  if (conditions.has_coupons() && (entrant.spec == "random" || entrant.spec == "rollout"))
    throw UsageError("{} does not play Coupon Go", entrant.spec);
  if (entrant.spec == "random") return random_player(entrant.name);
  Settings own(common);
  own.engine.seed = static_cast<int64_t>(conditions.seed);
  for (Assignment& setting : entrant.settings) {
    setting.key = own_key(setting.key);
    own.options.set(setting.key, setting.value);
  }
  const PlayerSettings settings = settings_of(entrant, own, conditions);
  Competitor player;
  if (entrant.factory) {
    player = entrant.factory(entrant.name, own.engine.resolved(), settings);
  } else if (entrant.spec == "rollout") {
    player = rollout_player(entrant.name, own.engine.seed, settings);
  } else {
    const Model model = network_of_spec(entrant.spec);
    player = network_player(entrant.name, model, own.engine.resolved(), settings);
  }
  if (entrant.spec != "rollout" &&
      (conditions.match.has_clock() || settings.play.seconds != kNoLimit))
    WarmUp(own.engine.resolved()).finish(*player.evaluator, conditions.game.shape);
  note_settings(entrant, common, own, player.identity);
  return player;
}

}  // namespace

bool is_known_spec(const std::string& spec) {
  std::error_code ignored;
  return is_network_name(spec) || spec == "random" || spec == "rollout" || is_outside(spec) ||
         std::filesystem::exists(path_of_spec(spec), ignored);
}

std::string usual_name(const std::string& spec) {
  Path path = path_of_spec(spec);
  if (is_outside(spec)) {
    const std::vector<std::string> words = split_words(outside_command(spec));
    if (words.empty()) return "";
    path = words.front();
  }
  path = std::filesystem::absolute(path).lexically_normal();
  if (!path.has_filename()) path = path.parent_path();
  std::error_code ignored;
  if (!std::filesystem::is_directory(path, ignored)) {
    if (path.extension() == ".gz") path = path.stem();
    // The end of a name such as lr0.01 is no extension.
    if (path.extension().string().find_first_of("0123456789") != 1) path = path.stem();
  }
  std::string name = path.filename().string();
  std::ranges::replace(name, ':', '-');
  return name;
}

bool is_valid_player_name(const std::string& name) {
  return !name.empty() && name.size() <= kMaxNameBytes && name == one_line(to_utf8(name)) &&
         name.find(':') == std::string::npos;
}

std::vector<CompetitorHandle> make_players(const std::vector<Entrant>& entrants,
                                           const GivenSettings& common,
                                           const Conditions& conditions) {
  require_valid(entrants);
  std::vector<CompetitorHandle> players;
  players.reserve(entrants.size());
  for (const Entrant& entrant : entrants)
    players.push_back(std::make_shared<Competitor>(make_player(entrant, common, conditions)));
  for (const CompetitorHandle& player : players) {
    if (player->kind == Competitor::Kind::outside) check_outside_engine(*player, conditions);
  }
  return players;
}

}  // namespace keima
