#include "app/output/results.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "app/output/console.h"
#include "app/output/table.h"
#include "base/text.h"

namespace keima {
namespace {

using Row = std::vector<std::string>;

constexpr size_t kMostPlayersInCrossTable = 10;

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
    TextTable rows = {{standings.groups > 1 ? fmt::format("Group {}", group + 1) : "Player", "Elo",
                       "95% interval", "Games", "Score", "Better than next"}};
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
  TextTable rows = {{"Won-lost-drawn"}};
  for (const Rating& player : standings.ratings) {
    rows.front().push_back(player.name);
    Row& row = rows.emplace_back(1, player.name);
    for (const Rating& other : standings.ratings)
      row.push_back(record_text(standings, player.name, other.name));
  }
  print_table(rows);
}

}  // namespace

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

void print_duplicate(std::vector<DuplicateGame> games) {
  print_line("Matchpoints  Games  Points a game over the mean  Player");
  for (const DuplicateScore& score : score_duplicate(games)) {
    const std::string margin = score.margin > 0 ? fmt::format(" ± {:.2f}", score.margin) : "";
    print_line(fmt::format("{:>11}  {:>5}  {:>27}  {}", score.matchpoints, score.games,
                           fmt::format("{:+.2f}{}", score.lead, margin), score.name));
  }
}

std::string sprt_progress(const Sprt& test) {
  return fmt::format("LLR {:.2f} ({:.2f}, {:.2f})", test.log_likelihood_ratio(), test.lower_bound(),
                     test.upper_bound());
}

std::string sprt_verdict(const SprtWatch& sprt) {
  const Sprt& test = sprt.test();
  const std::string state =
      fmt::format("after {}, with {}", counted(test.pairs(), "pair"), sprt_progress(test));
  if (sprt.only_repeats())
    return fmt::format("SPRT is undecided {}: the games repeat, so it needs more openings.", state);
  if (test.verdict() == Sprt::Verdict::open) return fmt::format("SPRT is undecided {}.", state);
  const bool passed = test.verdict() == Sprt::Verdict::elo1;
  const SprtOptions& options = test.options();
  return fmt::format("SPRT {} {}: {} is {:+} Elo against {}, rather than {:+}.",
                     passed ? "passed" : "failed", state, sprt.pairing().a->name,
                     passed ? options.elo1 : options.elo0, sprt.pairing().b->name,
                     passed ? options.elo0 : options.elo1);
}

}  // namespace keima
