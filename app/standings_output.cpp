#include "app/standings_output.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <cmath>

#include "app/console.h"
#include "base/error.h"
#include "base/text.h"

namespace keima {
namespace {

using Json = nlohmann::ordered_json;
using Row = std::vector<std::string>;

constexpr size_t kMostPlayersInCrossTable = 10;
constexpr double kFewDistinct = 0.8;

// The first column is aligned to the left, and the others to the right.
void print_table(const std::vector<Row>& rows) {
  std::vector<size_t> widths(rows.front().size());
  for (const Row& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      const auto letters = std::ranges::count_if(row[i], [](char c) { return (c & 0xc0) != 0x80; });
      widths[i] = std::max<size_t>(widths[i], letters);
    }
  }
  for (const Row& row : rows) {
    std::string line = fmt::format("{:<{}}", row[0], widths[0]);
    for (size_t i = 1; i < row.size(); ++i) line += fmt::format("  {:>{}}", row[i], widths[i]);
    print_line(line.substr(0, line.find_last_not_of(' ') + 1));
  }
  print_line("");
}

std::string percent(double share) { return fmt::format("{:.1f}%", 100 * share); }

Row rating_row(const Rating& rating, bool with_forfeits) {
  const EloEstimate& elo = rating.estimate;
  Row row = {rating.name,
             std::to_string(std::llround(elo.elo)),
             elo.deviation == 0
                 ? "anchor"
                 : fmt::format("{} to {}", std::llround(elo.low()), std::llround(elo.high())),
             std::to_string(rating.games),
             rating.games == 0 ? "" : percent(rating.points / static_cast<double>(rating.games)),
             rating.superiority_to_next ? percent(*rating.superiority_to_next) : ""};
  if (with_forfeits) row.push_back(std::to_string(rating.forfeits));
  return row;
}

void print_ratings(const Standings& standings) {
  const bool with_forfeits = std::ranges::any_of(
      standings.ratings, [](const Rating& rating) { return rating.forfeits > 0; });
  for (int group = 0; group < standings.groups; ++group) {
    std::vector<Row> rows = {{standings.groups > 1 ? fmt::format("Group {}", group + 1) : "Player",
                              "Elo", "95% interval", "Games", "Score", "Better than next"}};
    if (with_forfeits) rows.front().emplace_back("Forfeits");
    for (const Rating& rating : standings.ratings) {
      if (rating.group == group) rows.push_back(rating_row(rating, with_forfeits));
    }
    print_table(rows);
  }
}

std::string record_text(const Standings& standings, const std::string& player,
                        const std::string& other) {
  for (const PairScore& pair : standings.pairs) {
    if (pair.a == player && pair.b == other)
      return fmt::format("{}-{}-{}", pair.wins, pair.losses, pair.draws);
    if (pair.b == player && pair.a == other)
      return fmt::format("{}-{}-{}", pair.losses, pair.wins, pair.draws);
  }
  return ".";
}

void print_cross_table(const Standings& standings) {
  std::vector<Row> rows = {{"Won-lost-drawn"}};
  for (const Rating& player : standings.ratings) {
    rows.front().push_back(player.name);
    Row& row = rows.emplace_back(1, player.name);
    for (const Rating& other : standings.ratings)
      row.push_back(record_text(standings, player.name, other.name));
  }
  print_table(rows);
}

}  // namespace

Json to_json(const EloEstimate& estimate) {
  return {{"elo", rounded(estimate.elo, 10)},
          {"low", rounded(estimate.low(), 10)},
          {"high", rounded(estimate.high(), 10)}};
}

Json to_json(const std::optional<Margin>& margin) {
  if (!margin) return nullptr;
  return {{"points", rounded(margin->points, 10)},
          {"low", rounded(margin->low(), 10)},
          {"high", rounded(margin->high(), 10)}};
}

Flag anchor_flag(std::string_view fallback) {
  return {
      "anchor", "NAME[=ELO]", "",
      fmt::format("The player whose rating is fixed, at 0 unless given (default: {})", fallback)};
}

Anchor chosen_anchor(const CommandLine& line) {
  const std::string text = line.text("anchor").value_or("");
  const size_t equals = text.rfind('=');
  if (equals == std::string::npos) return {text};
  const std::optional<double> elo = parse_number<double>(text.substr(equals + 1));
  if (!elo || !(std::abs(*elo) < 1e6))
    throw UsageError("--anchor needs NAME or NAME=ELO, not '{}'", text);
  return {text.substr(0, equals), *elo};
}

void print_standings(const Standings& standings) {
  if (standings.games == 0) return print_line("No game has been played.");
  print_ratings(standings);
  if (standings.ratings.size() <= kMostPlayersInCrossTable) print_cross_table(standings);
  const EloEstimate& black = standings.black_advantage;
  print_line(fmt::format("{}, {} distinct. Having Black is worth {} Elo ({} to {}).",
                         counted(standings.games, "game"), standings.distinct,
                         std::llround(black.elo), std::llround(black.low()),
                         std::llround(black.high())));
}

Json to_json(const Standings& standings) {
  Json json = {{"pairs", Json::array()},
               {"ratings", Json::array()},
               {"anchor", standings.anchor},
               {"groups", standings.groups},
               {"games", standings.games},
               {"distinct", standings.distinct},
               {"black_advantage", to_json(standings.black_advantage)}};
  for (const PairScore& pair : standings.pairs) {
    json["pairs"].push_back({{"a", pair.a},
                             {"b", pair.b},
                             {"wins", pair.wins},
                             {"losses", pair.losses},
                             {"draws", pair.draws},
                             {"distinct", pair.distinct},
                             {"los", rounded(pair.superiority, 1e4)},
                             {"margin", to_json(pair.leads.margin())}});
  }
  for (const Rating& rating : standings.ratings) {
    Json entry = {{"name", rating.name}};
    entry.update(to_json(rating.estimate));
    entry.update({{"group", rating.group + 1},
                  {"games", rating.games},
                  {"points", rating.points},
                  {"forfeits", rating.forfeits}});
    json["ratings"].push_back(entry);
  }
  return json;
}

void warn_of_weaknesses(const Standings& standings) {
  if (standings.games == 0) return;
  if (standings.groups > 1) {
    spdlog::warn(
        "the players form {} groups that never met, and ratings in different groups cannot be "
        "compared",
        standings.groups);
  }
  if (static_cast<double>(standings.distinct) <
      kFewDistinct * static_cast<double>(standings.games)) {
    spdlog::warn("only {} of {} games are distinct, so the intervals are too narrow",
                 standings.distinct, standings.games);
  }
}

}  // namespace keima
