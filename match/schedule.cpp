#include "match/schedule.h"

#include <algorithm>

namespace keima {
namespace {

// Pairings take turns, so that a stopped match is even, but in runs, so that batches are full.
constexpr int kRoundsPerTurn = 8;

}  // namespace

Schedule::Schedule(const Conditions& conditions, const std::vector<Pairing>& pairings,
                   const MatchFolder& folder)
    : seed_(conditions.seed), folder_(folder) {
  for (const Pairing& pairing : pairings) {
    if (pairing.board > 0) {
      size_ +=
          deal(pairing.a, pairing.b, pairing.board, conditions.book[pairing.board - 1]) ? 1 : 0;
      continue;
    }
    const int64_t missing = folder.missing_games(pairing.a->name, pairing.b->name, pairing.games);
    if (missing == 0) continue;
    size_ += missing;
    const uint64_t names = hash_text(pairing.a->name) + hash_text(pairing.b->name);
    series_.push_back({pairing, Openings(conditions, mix(seed_, names))});
  }
}

std::optional<Fixture> Schedule::next() {
  const std::scoped_lock lock(mutex_);
  const auto has_rounds = [](const Series& series) {
    return 2 * int64_t{series.rounds_dealt} < series.pairing.games;
  };
  while (dealt_.empty()) {
    if (std::ranges::none_of(series_, has_rounds)) return std::nullopt;
    Series& series = series_[turn_++ % series_.size()];
    for (int i = 0; i < kRoundsPerTurn && has_rounds(series); ++i) deal_round(series);
  }
  Fixture fixture = std::move(dealt_.front());
  dealt_.pop_front();
  return fixture;
}

bool Schedule::deal(const CompetitorHandle& black, const CompetitorHandle& white, int round,
                    const SgfGame& opening) {
  if (folder_.find(black->name, white->name, round)) return false;
  const uint64_t names = mix(hash_text(black->name), hash_text(white->name));
  // One game of a pair has the seed itself, so that `keima gtp --seed` can repeat its moves.
  const bool is_first = round == 1 && black->name < white->name;
  dealt_.push_back(
      {black, white, round, opening, is_first ? seed_ : mix(mix(seed_, names), round)});
  return true;
}

void Schedule::deal_round(Series& series) {
  const SgfGame opening = series.openings.next();
  const int round = ++series.rounds_dealt;
  deal(series.pairing.a, series.pairing.b, round, opening);
  if (2 * int64_t{round} <= series.pairing.games)
    deal(series.pairing.b, series.pairing.a, round, opening);
}

}  // namespace keima
