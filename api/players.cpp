#include "api/players.h"

#include <algorithm>
#include <cstdlib>
#include <set>

#include "api/exact_endgames.h"
#include "api/networks.h"
#include "app/console.h"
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

struct Entry {
  std::string name;
  std::string spec;
  bool is_named = false;  // By the user.
  std::vector<std::pair<std::string, std::string>> settings = {};

  bool is_outside() const { return spec.starts_with(kOutsidePrefix); }
  std::string command() const {
    return std::string(trim(std::string_view(spec).substr(kOutsidePrefix.size())));
  }
  bool sets(std::string_view key) const {
    return std::ranges::any_of(settings, [&](const auto& setting) { return setting.first == key; });
  }
};

// Shells leave a tilde alone in the middle of a word.
Path path_of_spec(const std::string& spec) {
  const char* home = std::getenv("HOME");
  return spec.starts_with("~/") && home != nullptr ? Path(home) / spec.substr(2) : Path(spec);
}

bool is_known_spec(const std::string& spec) {
  std::error_code ignored;
  return spec == "default" || spec == "random" || spec == "rollout" ||
         spec.starts_with(kOutsidePrefix) || std::filesystem::exists(path_of_spec(spec), ignored);
}

// A path may hold an equals sign, and a name may hold a slash.
bool has_own_name(const std::string& text, const Guests& guests) {
  const size_t equals = text.find('=');
  if (equals == std::string::npos || text.starts_with(kOutsidePrefix)) return false;
  if (guests.contains(text.substr(0, equals))) return true;
  const bool may_be_named = is_known_spec(text.substr(equals + 1));
  if (text.find('/') < equals) return may_be_named && !is_known_spec(text);
  return may_be_named || !is_known_spec(text);
}

bool is_valid_name(const std::string& name) {
  return !name.empty() && name.size() <= kMaxNameBytes && name == one_line(to_utf8(name)) &&
         name.find(':') == std::string::npos;
}

// That of its folder, or of its file or program less the extension, which is never a number.
std::string usual_name(const Entry& entry) {
  Path path =
      entry.is_outside() ? Path(split_words(entry.command()).front()) : path_of_spec(entry.spec);
  path = std::filesystem::absolute(path).lexically_normal();
  if (!path.has_filename()) path = path.parent_path();
  std::error_code ignored;
  if (!std::filesystem::is_directory(path, ignored)) {
    if (path.extension() == ".gz") path = path.stem();
    if (path.extension().string().find_first_of("0123456789") != 1) path = path.stem();
  }
  std::string name = path.filename().string();
  std::ranges::replace(name, ':', '-');
  return name;
}

Entry parse_entry(const std::string& text, const Guests& guests) {
  const bool is_named = has_own_name(text, guests);
  const size_t equals = text.find('=');
  Entry entry{"", is_named ? text.substr(equals + 1) : text, is_named};
  if (entry.spec.empty() || (entry.is_outside() && entry.command().empty())) {
    throw UsageError("--player needs NAME=SPEC, not '{}'", text);
  }
  entry.name = is_named ? std::string(trim(text.substr(0, equals))) : usual_name(entry);
  if (is_valid_name(entry.name)) return entry;
  if (!is_named)
    throw UsageError("no player's name can be made of '{}'; give it as NAME=SPEC", text);
  throw UsageError("a player's name is 1 to {} bytes of UTF-8 on one line with no colon, not '{}'",
                   kMaxNameBytes, entry.name);
}

// Networks that would get one name, such as two runs' `latest`, go by their paths.
void tell_apart(std::vector<Entry>& entries) {
  std::multiset<std::string> names;
  for (const Entry& entry : entries) names.insert(to_nfc(entry.name));
  for (Entry& entry : entries) {
    if (!entry.is_named && names.count(to_nfc(entry.name)) > 1 && is_valid_name(entry.spec))
      entry.name = entry.spec;
  }
  std::map<std::string, std::string> specs;
  for (const Entry& entry : entries) {
    const auto [other, is_new] = specs.try_emplace(to_nfc(entry.name), entry.spec);
    if (is_new) continue;
    throw UsageError("two players are named '{}' ({} and {}); give each as NAME=SPEC", entry.name,
                     other->second, entry.spec);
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
  throw UsageError("--with takes a key of [play], [search] or [engine], not '{}'{}", word,
                   suggestion(word, keys));
}

void add_setting(const std::string& text, std::vector<Entry>& entries) {
  const size_t colon = text.find(':');
  const auto entry = std::ranges::find(entries, to_nfc(text.substr(0, colon)),
                                       [](const Entry& each) { return to_nfc(each.name); });
  if (colon == std::string::npos || entry == entries.end()) {
    throw UsageError("--with needs NAME:KEY=VALUE with the name of a player, not '{}'", text);
  }
  if (entry->is_outside())
    throw UsageError("{} is an outside engine, so its settings belong in its command", entry->name);
  if (entry->spec == "random")
    throw UsageError("{} plays at random, and has no settings", entry->name);
  const auto [key, value] = split_setting(text.substr(colon + 1), "--with");
  entry->settings.emplace_back(own_key(key), value);
}

std::vector<Entry> parse_entries(const CommandLine& line, const Guests& guests) {
  std::vector<Entry> entries;
  for (const std::string& text : line.all("player")) entries.push_back(parse_entry(text, guests));
  tell_apart(entries);
  for (const std::string& text : line.all("with")) add_setting(text, entries);
  return entries;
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

Thinking thinking_of(const Entry& entry, const Settings& own, const Conditions& conditions) {
  Thinking thinking{own.play_limits(conditions.match.has_clock()), own.search};
  if (entry.sets("play.seconds") && !entry.sets("play.visits") && thinking.play.seconds != kNoLimit)
    thinking.play.visits = kNoLimit;
  // A level means what it does in GTP, whatever a match's default visits are.
  if (own.options.was_set("play.level") && !own.options.was_set("play.visits") &&
      thinking.play.visits != kNoLimit)
    thinking.play.visits = PlayOptions().visits;
  // One leaf at a time is the strongest for a number of visits, and lets games share batches.
  if (thinking.play.visits != kNoLimit && !own.options.was_set("play.batch_size"))
    thinking.play.batch_size = 1;
  thinking.make_oracle = oracle_maker(own.play);
  if (entry.sets("engine.threads")) thinking.threads = own.engine.resolved().threads;
  if (entry.spec == "rollout" && !own.options.was_set("search.exploration"))
    thinking.search.c_puct = kRolloutCPuct;
  return thinking;
}

// Defaults are left out, so that a match can go on under a later release.
void note_settings(const Entry& entry, const Settings& own, Identity& identity) {
  for (const Option& option : own.options.all()) {
    const std::string& key = option.key;
    const bool changes_play = key.starts_with("search.") || key == "play.batch_size" ||
                              key == "play.level" || key == "play.exact_endgames" ||
                              key == "play.playout_advantage" || key == "engine.precision";
    if ((changes_play && own.options.was_set(key)) || (key == "engine.threads" && entry.sets(key)))
      identity[key] = option.get();
  }
}

Competitor make_player(const Entry& entry, const Conditions& conditions,
                       const std::function<void(Settings&)>& common, const Guests& guests) {
  if (entry.is_outside()) return outside_player(entry.name, entry.command());
  if (conditions.has_coupons() && (entry.spec == "random" || entry.spec == "rollout"))
    throw UsageError("{} does not play Coupon Go", entry.spec);
  if (entry.spec == "random") return random_player(entry.name);
  Settings own;
  common(own);
  own.engine.seed = static_cast<int64_t>(conditions.seed);
  for (const auto& [key, value] : entry.settings) own.options.set(key, value);
  const Thinking thinking = thinking_of(entry, own, conditions);
  Competitor player;
  if (guests.contains(entry.name)) {
    player = guests.at(entry.name)(entry.name, own.engine.resolved(), thinking);
  } else if (entry.spec == "rollout") {
    player = rollout_player(entry.name, own.engine.seed, thinking);
  } else {
    const Model model =
        entry.spec == "default" ? built_in_network() : load_network(network_path(entry.spec));
    player = network_player(entry.name, model, own.engine.resolved(), thinking);
  }
  note_settings(entry, own, player.identity);
  return player;
}

}  // namespace

std::vector<Flag> player_flags() {
  return {
      repeatable(
          {"player", "NAME=SPEC", "",
           "A network file, default, random, rollout or gtp:COMMAND. Repeat it for each player"}),
      repeatable({"with", "NAME:KEY=VALUE", "",
                  "One player's own setting, such as new:visits=400 or new:precision=fp32"}),
      {"jobs", "N", "match.jobs"},
      {"log", "FILE", "",
       "Append the messages, and all that outside engines are asked and answer, to this file"}};
}

std::vector<CompetitorHandle> make_players(const CommandLine& line, const Conditions& conditions,
                                           const std::function<void(Settings&)>& common,
                                           const Guests& guests) {
  if (const std::optional<std::string> log = line.text("log")) log_to_file(*log);
  std::vector<CompetitorHandle> players;
  for (const Entry& entry : parse_entries(line, guests))
    players.push_back(std::make_shared<Competitor>(make_player(entry, conditions, common, guests)));
  for (const CompetitorHandle& player : players) {
    if (player->kind == Competitor::Kind::outside) check_outside_engine(*player, conditions);
  }
  return players;
}

}  // namespace keima
