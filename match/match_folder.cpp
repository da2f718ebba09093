#include "match/match_folder.h"

#include <spdlog/spdlog.h>

#include <cctype>
#include <nlohmann/json.hpp>
#include <ranges>

#include "base/error.h"
#include "base/os/replacing.h"
#include "base/random.h"
#include "base/text.h"
#include "records/sgf/reader.h"
#include "records/sgf/writer.h"

namespace keima {
namespace {

constexpr int kMatchFormat = 1;
constexpr const char* kNoteName = "match.json";

struct Note {
  Identity conditions;
  std::map<std::string, Identity> players;
};

std::optional<Note> read_note(const Path& root) {
  const Path path = root / kNoteName;
  if (!std::filesystem::exists(path)) return std::nullopt;
  try {
    const nlohmann::json json = nlohmann::json::parse(to_utf8(read_file(path, 16 << 20)));
    if (json.at("format") != kMatchFormat) throw Error("{} needs a newer Keima", path.string());
    Note note;
    json.at("conditions").get_to(note.conditions);
    json.at("players").get_to(note.players);
    return note;
  } catch (const nlohmann::json::exception&) {
    throw Error("{} is damaged; move it away to go on with the settings given", path.string());
  }
}

// Such as "komi 7, not 6.5". Empty if there is no difference.
std::string first_difference(const Identity& stored, const Identity& wanted) {
  const auto value = [](const Identity& identity, const std::string& key) {
    return identity.contains(key) ? identity.at(key) : "unset";
  };
  for (const Identity* side : {&stored, &wanted}) {
    for (const std::string& key : std::views::keys(*side)) {
      if (value(stored, key) == value(wanted, key)) continue;
      return fmt::format("{} '{}', not '{}'", key, value(stored, key), value(wanted, key));
    }
  }
  return "";
}

// A name that has to change gains a hash, so that it stays apart from the others.
std::string file_safe(const std::string& name) {
  std::string safe = name;
  std::ranges::replace_if(
      safe,
      [](unsigned char c) { return std::isalnum(c) == 0 && c != '.' && c != '_' && c != '-'; },
      '-');
  if (safe == name && ("_" + name + "_").find("_vs_") == std::string::npos) return name;
  return fmt::format("{}-{:06x}", safe, hash_text(name) >> 40);
}

std::string file_name(const GameResult& game) {
  return fmt::format("{:04}_{}_vs_{}.sgf", game.round, file_safe(game.black),
                     file_safe(game.white));
}

// As a crash can leave a game that was not synced.
bool is_cut_short(const Path& path) {
  const std::string bytes = read_file(path, 16 << 20);
  const std::string_view text = trim(bytes);
  return text.empty() || ((text[0] == '(' || text[0] == 0) && !text.ends_with(')'));
}

}  // namespace

MatchFolder::MatchFolder(Path root, const Conditions& conditions)
    : root_(std::move(root)), conditions_(conditions.identity()) {
  if (std::optional<Note> note = read_note(root_)) {
    const std::string difference = first_difference(note->conditions, conditions_);
    if (!difference.empty()) {
      throw UsageError("the match in {} has {}; choose another folder", root_.string(), difference);
    }
    players_ = std::move(note->players);
  }
  if (std::filesystem::is_directory(root_)) read_games();
}

std::optional<uint64_t> MatchFolder::stored_seed(const Path& root) {
  std::optional<Note> note = read_note(root);
  return note ? parse_number<uint64_t>(note->conditions["seed"]) : std::nullopt;
}

std::map<std::string, Identity> MatchFolder::stored_players(const Path& root) {
  return read_note(root).value_or(Note{}).players;
}

// Files that the match did not write are left out, and alone.
void MatchFolder::read_games() {
  for (const Path& path : list_files(root_, ".sgf")) {
    try {
      const std::optional<GameResult> game = result_of(read_sgf(path).front());
      if (game && game->round > 0 && root_ / file_name(*game) == path) {
        results_.emplace(game->id(), *game);
      } else {
        strangers_.push_back(path);
      }
    } catch (const Error& error) {
      strangers_.push_back(path);
      spdlog::warn("skipping {}", error.what());
    }
  }
}

void MatchFolder::require_free_names(const std::vector<CompetitorHandle>& players,
                                     bool force) const {
  for (const Path& path : strangers_) {
    const std::string name = path.filename().string();
    GameResult game;
    game.round = parse_number<int>(name.substr(0, name.find('_'))).value_or(0);
    if (game.round <= 0) continue;
    for (const CompetitorHandle& black : players) {
      for (const CompetitorHandle& white : players) {
        std::tie(game.black, game.white) = std::tie(black->name, white->name);
        if (root_ / file_name(game) == path)
          require_replaceable(path, force, "a game of this match", [&] {
            return std::filesystem::exists(root_ / kNoteName) && is_cut_short(path);
          });
      }
    }
  }
}

void MatchFolder::lock() {
  make_folder(root_);
  if (!lock_.emplace(root_ / "match.lock").try_lock()) {
    throw Error("another match is running in {}", root_.string());
  }
}

void MatchFolder::enrol(const std::vector<CompetitorHandle>& players, bool force) {
  require_free_names(players, force);
  for (const CompetitorHandle& player : players) {
    for (const std::string& name : std::views::keys(players_)) {
      if (players_.contains(player->name) || to_nfc(name) != to_nfc(player->name)) continue;
      throw UsageError("the match in {} spells {} in another Unicode form; copy the name from {}",
                       root_.string(), player->name, kNoteName);
    }
    const bool has_played =
        std::ranges::any_of(std::views::values(results_), [&](const GameResult& game) {
          return game.black == player->name || game.white == player->name;
        });
    const Identity& stored = players_.emplace(player->name, player->identity).first->second;
    const std::string difference = first_difference(stored, player->identity);
    if (has_played && !difference.empty()) {
      throw UsageError("{} has played in {} with {}; give it another name, or delete its games",
                       player->name, root_.string(), difference);
    }
    players_[player->name] = player->identity;
  }
  if (players.empty() && std::filesystem::exists(root_ / kNoteName)) return;
  make_folder(root_);
  const nlohmann::json note = {
      {"format", kMatchFormat}, {"conditions", conditions_}, {"players", players_}};
  write_file(root_ / kNoteName,
             note.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n");
}

// Syncing would take longer than a quick game does, and a game that is lost is played again.
void MatchFolder::add(const SgfGame& game) {
  const GameResult result = result_of(game).value();
  write_file(root_ / file_name(result), sgf_text(game), Sync::later);
  const std::scoped_lock lock(mutex_);
  results_.emplace(result.id(), result);
}

std::optional<GameResult> MatchFolder::find(const std::string& black, const std::string& white,
                                            int round) const {
  const std::scoped_lock lock(mutex_);
  const auto found = results_.find(std::tie(black, white, round));
  return found == results_.end() ? std::nullopt : std::optional(found->second);
}

int64_t MatchFolder::missing_games(const std::string& a, const std::string& b,
                                   int64_t games) const {
  const std::scoped_lock lock(mutex_);
  const auto played = [&](const std::string& black, const std::string& white, int64_t rounds) {
    return std::distance(results_.lower_bound({black, white, 1}),
                         results_.upper_bound({black, white, static_cast<int>(rounds)}));
  };
  return games - played(a, b, (games + 1) / 2) - played(b, a, games / 2);
}

std::vector<GameResult> MatchFolder::results() const {
  const std::scoped_lock lock(mutex_);
  const auto values = std::views::values(results_);
  return {values.begin(), values.end()};
}

}  // namespace keima
