#include "match/tournament.h"

#include <spdlog/spdlog.h>

#include <chrono>
#include <thread>

#include "base/parallel.h"
#include "base/stopwatch.h"
#include "match/batched_game.h"
#include "match/table.h"

namespace keima {
namespace {

// Each table runs a copy of every outside engine, which may hold gigabytes.
constexpr int kMostTablesByDefault = 8;
// By then the player is broken, and not weak.
constexpr int kMostForfeitsInARow = 20;

std::vector<Pairing> select(std::vector<Pairing> pairings, const Conditions& conditions,
                            bool batched) {
  std::erase_if(pairings, [&](const Pairing& pairing) {
    return batched != (pairing.a->can_be_batched() && pairing.b->can_be_batched() &&
                       !conditions.match.has_clock());
  });
  return pairings;
}

}  // namespace

Tournament::Tournament(Conditions conditions, const std::vector<Pairing>& pairings,
                       MatchFolder& folder, int threads)
    : conditions_(std::move(conditions)),
      folder_(folder),
      threads_(threads),
      batched_(conditions_, select(pairings, conditions_, true), folder),
      unbatched_(conditions_, select(pairings, conditions_, false), folder),
      pool_([this] { return next_batched_game(); }, threads, conditions_.match.batch_size,
            batched_.size()) {}

bool Tournament::run(const std::function<bool()>& should_pause) {
  const Stopwatch clock;
  const bool batches_done = batched_.size() == 0 || pool_.run(should_pause);
  batched_seconds_ += clock.seconds();
  if (batches_done && unbatched_.size() > 0) run_tables(should_pause);
  return played_ == games_to_play();
}

double Tournament::evals_per_second() const {
  return evaluations() == 0 ? 0 : static_cast<double>(evaluations()) / batched_seconds_;
}

std::unique_ptr<ScheduledGame> Tournament::next_batched_game() {
  std::optional<Fixture> fixture = batched_.next();
  if (!fixture) return nullptr;
  return std::make_unique<BatchedGame>(conditions_, std::move(*fixture),
                                       [this](const SgfGame& game) { store(game); });
}

void Tournament::run_tables(const std::function<bool()>& should_pause) {
  const int jobs = conditions_.match.jobs;
  const int tables = jobs > 0 ? jobs : std::min(threads_, kMostTablesByDefault);
  std::atomic<bool> paused = false;
  std::atomic<int> playing = tables;
  run_parallel(tables + 1, [&](int index, const std::atomic<bool>& failed) {
    if (index == 0) {
      while (playing > 0 && !failed && !(paused = should_pause())) {
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
      }
      return;
    }
    Table table(conditions_, [&] { return paused || failed; });
    try {
      while (const std::optional<Fixture> fixture = unbatched_.next()) store(table.play(*fixture));
    } catch (const Interrupted&) {
      spdlog::debug("a game in progress was dropped");
    }
    --playing;
  });
}

void Tournament::store(const SgfGame& game) {
  folder_.add(game);
  ++played_;
  const GameResult result = result_of(game).value();
  const std::scoped_lock lock(forfeits_mutex_);
  if (!result.forfeited) {
    forfeits_in_a_row_[result.black] = forfeits_in_a_row_[result.white] = 0;
    return;
  }
  spdlog::warn("forfeit in round {} of {} against {}: {}", game.round, result.black, result.white,
               game.comment);
  const std::string& loser = result.black_points == 0 ? result.black : result.white;
  if (++forfeits_in_a_row_[loser] == kMostForfeitsInARow) {
    throw Error("{} has forfeited {} games in a row. Mend it, and delete those games from {}",
                loser, kMostForfeitsInARow, folder_.root().string());
  }
}

}  // namespace keima
