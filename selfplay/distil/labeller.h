#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>

#include "selfplay/distil/labelled_game.h"
#include "selfplay/distil/teacher.h"
#include "selfplay/recording_worker.h"

namespace keima {

// Has a teacher label games on several threads, and writes them to a shard.
class Labeller {
 public:
  // `player` gives the network for the moves that are not labelled. `batch_size` is the setting
  // distil.batch_size, and `engine` is resolved.
  Labeller(GameFolders folders, std::shared_ptr<const Teacher> teacher,
           std::unique_ptr<GameSupply> supply, NetworkSource player, const EngineOptions& engine,
           int batch_size);

  // Works until `should_pause`, which only the calling thread asks. True if no game is left.
  bool run(const std::function<bool()>& should_pause);
  // Ends the games in progress, and stores the labels that they have. Not while it runs.
  void stop();

  // `positions` are the labels that have been stored, and `evaluations` are the teacher's.
  SelfplayCounts counts() const { return {games_, labels_, evaluations_}; }

 private:
  // One thread's games, which share a board shape so that they can share a batch.
  struct Table {
    LabelledGames games;
    Random random;
    Inference for_teacher = {};
    Batch for_player = {};
  };

  bool fill(Table& table);
  void step(Table& table);
  void store(GameRecord game);

  GameFolders folders_;
  std::shared_ptr<const Teacher> teacher_;
  std::unique_ptr<GameSupply> supply_;
  NetworkSource player_;
  EngineOptions engine_;
  int batch_size_;
  ShardWriter writer_;
  std::vector<Table> tables_;
  std::mutex mutex_;  // For the supply and the folders.
  std::atomic<int64_t> games_ = 0;
  std::atomic<int64_t> labels_ = 0;
  std::atomic<int64_t> evaluations_ = 0;
};

}  // namespace keima
