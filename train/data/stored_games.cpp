#include "train/data/stored_games.h"

#include <spdlog/spdlog.h>

#include <map>

#include "base/stopwatch.h"

namespace keima {

GameSums read_into_window(ShardReader& reader, const Encoder& encoder, const TargetOptions& targets,
                          int64_t min_run_rows, ReplayWindow& window, int threads,
                          Teaching* teaching) {
  std::multimap<int64_t, GameRecord> newest;
  int64_t held_rows = 0;
  const auto keep_at_most = [&](int64_t rows) {
    while (!newest.empty() && held_rows - row_count(newest.begin()->second) >= rows) {
      const int oldest = row_count(newest.begin()->second);
      window.skip(oldest);
      held_rows -= oldest;
      newest.erase(newest.begin());
    }
  };

  GameSums sums;
  Stopwatch since_message;
  reader.read_new([&](const GameRecord& game) {
    if (teaching != nullptr) teaching->note(game);
    ++sums.games;
    sums.moves += std::ssize(game.moves);
    sums.black_points += Value::of_result(game.score).winrate();
    newest.emplace(game.time, game);
    held_rows += row_count(game);
    keep_at_most(window.capacity(std::max(min_run_rows, window.rows_added() + held_rows)));
    if (since_message.seconds() < 5) return;
    spdlog::info("Reading stored games: {} so far", reader.games());
    since_message = {};
  });
  window.skip(std::max<int64_t>(0, min_run_rows - window.rows_added() - held_rows));
  keep_at_most(window.capacity(window.rows_added() + held_rows));
  while (!newest.empty()) {
    std::vector<GameRecord> games;
    while (!newest.empty() && games.size() < kGamesAtOnce)
      games.push_back(std::move(newest.extract(newest.begin()).mapped()));
    std::vector<std::vector<TrainingRow>> rows = encode_games(games, encoder, targets, threads);
    for (size_t i = 0; i < games.size(); ++i) window.add(std::move(rows[i]), games[i].time);
  }
  return sums;
}

}  // namespace keima
