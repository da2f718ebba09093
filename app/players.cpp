#include "app/players.h"

#include <algorithm>
#include <cstdlib>

#include "app/console.h"
#include "app/exact_endgames.h"
#include "app/networks.h"
#include "base/error.h"
#include "base/text.h"
#include "match/agent.h"
#include "net/network_file.h"

namespace keima {
namespace {

constexpr size_t kMaxNameBytes = 64;
constexpr std::string_view kOutsidePrefix = "gtp:";
// One rollout says little, so the search must spread its visits widely.
constexpr double kRolloutExploration = 8;

struct Entry {
  std::string name;
  std::string spec;
  std::vector<std::pair<std::string, std::string>> settings = {};

  bool is_outside() const { return spec.starts_with(kOutsidePrefix); }
  std::string command() const {
    return std::string(trim(std::string_view(spec).substr(kOutsidePrefix.size())));
  }
  bool sets(std::string_view key) const {
    return std::ranges::any_of(settings, [&](const auto& setting) { return setting.first == key; });
  }
};

// A SPEC alone is named after its file or program.
Entry parse_entry(const std::string& text) {
  const size_t equals = text.starts_with(kOutsidePrefix) ? std::string::npos : text.find('=');
  Entry entry{std::string(trim(std::string_view(text).substr(0, equals))), text.substr(equals + 1)};
  if (entry.spec.empty() || (entry.is_outside() && entry.command().empty())) {
    throw UsageError("--player needs NAME=SPEC, not '{}'", text);
  }
  if (equals == std::string::npos) {
    const Path path = entry.is_outside() ? split_words(entry.command()).front() : entry.spec;
    entry.name = (path.extension() == ".gz" ? path.stem() : path).stem().string();
  }
  const std::string& name = entry.name;
  if (name.empty() || name.size() > kMaxNameBytes || name != one_line(to_utf8(name)) ||
      name.find(':') != std::string::npos) {
    throw UsageError(
        "a player's name is 1 to {} bytes of UTF-8 on one line with no colon, not '{}'",
        kMaxNameBytes, name);
  }
  return entry;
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
  const auto entry = std::ranges::find(entries, text.substr(0, colon), &Entry::name);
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

std::vector<Entry> parse_entries(const CommandLine& line) {
  std::vector<Entry> entries;
  for (const std::string& text : line.all("player")) {
    Entry entry = parse_entry(text);
    if (std::ranges::find(entries, entry.name, &Entry::name) != entries.end()) {
      throw UsageError("two players are named '{}'; give each as NAME=SPEC", entry.name);
    }
    entries.push_back(std::move(entry));
  }
  for (const std::string& text : line.all("with")) add_setting(text, entries);
  return entries;
}

Path network_path(const std::string& spec) {
  // Shells leave a tilde alone in the middle of a word.
  const char* home = std::getenv("HOME");
  const Path path =
      spec.starts_with("~/") && home != nullptr ? Path(home) / spec.substr(2) : Path(spec);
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
    thinking.search.exploration = kRolloutExploration;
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

Player make_player(const Entry& entry, const Conditions& conditions,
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
  Player player;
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

std::vector<PlayerHandle> make_players(const CommandLine& line, const Conditions& conditions,
                                       const std::function<void(Settings&)>& common,
                                       const Guests& guests) {
  if (const std::optional<std::string> log = line.text("log")) log_to_file(*log);
  std::vector<PlayerHandle> players;
  for (const Entry& entry : parse_entries(line))
    players.push_back(std::make_shared<Player>(make_player(entry, conditions, common, guests)));
  for (const PlayerHandle& player : players) {
    if (player->kind == Player::Kind::outside) check_outside_engine(*player, conditions);
  }
  return players;
}

}  // namespace keima
