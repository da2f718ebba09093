#include "api/players.h"

#include <algorithm>
#include <cstdlib>
#include <map>

#include "api/exact_endgames.h"
#include "api/networks.h"
#include "api/settings.h"
#include "base/error.h"
#include "base/text.h"
#include "match/agent.h"
#include "net/format/network_file.h"

namespace keima {
namespace {

constexpr size_t kMaxNameBytes = 64;
constexpr std::string_view kOutsidePrefix = "gtp:";
// One rollout says little, so the search must spread its visits widely.
constexpr double kRolloutCPuct = 8;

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
    if (!key.starts_with("play.") && !key.starts_with("search.") && !key.starts_with("engine."))
      continue;
    if (key == word || key.ends_with("." + word)) return key;
    keys.push_back(key);
  }
  throw UsageError("a player's own setting is a key of [play], [search] or [engine], not '{}'{}",
                   word, suggestion(word, keys));
}

bool has_own(const Entrant& entrant, std::string_view key) {
  return std::ranges::count(entrant.settings, key, &Assignment::key) > 0;
}

Path network_path(const std::string& spec) {
  const Path path = path_of_spec(spec);
  if (!std::filesystem::exists(path) && !path.has_extension()) {
    throw Error(
        "the player '{}' is no network file, default, random or rollout; an engine is gtp:COMMAND",
        spec);
  }
  return network_file(path);
}

Thinking thinking_of(const Entrant& entrant, const Settings& own, const Conditions& conditions) {
  Thinking thinking{own.play_limits(conditions.match.has_clock()), own.search};
  if (has_own(entrant, "play.seconds") && !has_own(entrant, "play.visits") &&
      thinking.play.seconds != kNoLimit)
    thinking.play.visits = kNoLimit;
  // A level means what it does in GTP, whatever a match's default visits are.
  if (own.options.was_set("play.level") && !own.options.was_set("play.visits") &&
      thinking.play.visits != kNoLimit)
    thinking.play.visits = PlayOptions().visits;
  // One leaf at a time is the strongest for a number of visits, and lets games share batches.
  if (thinking.play.visits != kNoLimit && !own.options.was_set("play.batch_size"))
    thinking.play.batch_size = 1;
  thinking.make_oracle = oracle_maker(own.play);
  if (has_own(entrant, "engine.threads")) thinking.threads = own.engine.resolved().threads;
  if (entrant.spec == "rollout" && !own.options.was_set("search.exploration"))
    thinking.search.c_puct = kRolloutCPuct;
  return thinking;
}

// Defaults are left out, so that a match can go on under a later release.
void note_settings(const Entrant& entrant, const Settings& own, Identity& identity) {
  for (const Option& option : own.options.all()) {
    const std::string& key = option.key;
    const bool changes_play = key.starts_with("search.") || key == "play.batch_size" ||
                              key == "play.level" || key == "play.exact_endgames" ||
                              key == "play.playout_advantage" || key == "engine.precision";
    if ((changes_play && own.options.was_set(key)) ||
        (key == "engine.threads" && has_own(entrant, key)))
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
  const Thinking thinking = thinking_of(entrant, own, conditions);
  Competitor player;
  if (entrant.factory) {
    player = entrant.factory(entrant.name, own.engine.resolved(), thinking);
  } else if (entrant.spec == "rollout") {
    player = rollout_player(entrant.name, own.engine.seed, thinking);
  } else {
    const Model model =
        entrant.spec == "default" ? built_in_network() : load_network(network_path(entrant.spec));
    player = network_player(entrant.name, model, own.engine.resolved(), thinking);
  }
  note_settings(entrant, own, player.identity);
  return player;
}

}  // namespace

bool is_known_spec(const std::string& spec) {
  std::error_code ignored;
  return spec == "default" || spec == "random" || spec == "rollout" || is_outside(spec) ||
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
