#pragma once

#include "train/run/data_source.h"

namespace keima {

// The targets of the heads that the network has or is about to get.
TargetOptions targets_for(const Model& network, const RunSettings& settings);

// Follows the shards of a run, whoever writes them.
class WorkerSource : public DataSource {
 public:
  WorkerSource(const RunFolder& run, const RunSettings& settings, const Model& network);

  GameSums gather(const Enough& enough) override { return wait_for_games(enough); }
  void repair_and_prune() final;
  DataCounts counts() const override {
    return {absent_games_ + reader_.games(), window_.rows_added(), 0};
  }
  const ReplayWindow& window() const final { return window_; }
  const Teaching& teaching() const final { return teaching_; }
  bool sample_fresh(int count, int64_t new_rows, Random& random,
                    TrainingBatch& batch) const override;

 protected:
  GameSums read_new_games();
  GameSums wait_for_games(const Enough& enough);
  bool has_game(uint64_t id) const { return reader_.has_seen(id); }

 private:
  RunFolder run_;
  bool prunes_;
  int threads_;
  const Encoder& encoder_;
  TargetOptions targets_;
  ShardReader reader_;
  ReplayWindow window_;
  Teaching teaching_;
  int64_t absent_games_ = 0;  // Deleted, or another run's.
};

}  // namespace keima
