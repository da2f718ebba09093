#include "train/run/worker_source.h"

#include <chrono>
#include <thread>

#include "train/run/checkpoint.h"
#include "train/run/repair.h"
#include "train/run/run_start.h"

namespace keima {
namespace {

WindowOptions window_for(const RunSettings& settings) {
  WindowOptions window = settings.train.window;
  if (!settings.distil.teacher.empty()) window.ample_rows = kAmpleLabels;
  return window;
}

}  // namespace

TargetOptions targets_for(const Model& network, const RunSettings& settings) {
  TargetOptions targets = settings.train.targets;
  for (const Head& head : all_heads())
    targets.extra_heads[head] = will_have_head(settings.net, network, head);
  return targets;
}

WorkerSource::WorkerSource(const RunFolder& run, const RunSettings& settings, const Model& network)
    : run_(run),
      prunes_(settings.train.prune_games),
      threads_(settings.engine.threads),
      encoder_(encoder_for(network)),
      targets_(targets_for(network, settings)),
      reader_(ShardReader::patient(run.games())),
      window_(window_for(settings)) {
  make_folder(run.games());
  const RunTotals totals = read_totals(network);
  const bool is_young = totals.rows - totals.parent_rows < window_.capacity(totals.rows);
  if (is_young && totals.parent_rows > 0 && std::filesystem::exists(run.parent_window())) {
    ShardReader parent(run.parent_window());
    read_into_window(parent, encoder_, targets_, totals.parent_rows, window_, threads_, &teaching_);
  }
  window_.skip(totals.parent_rows - window_.rows_added());
  read_into_window(reader_, encoder_, targets_, totals.rows, window_, threads_, &teaching_);
  absent_games_ = std::max(totals.parent_games, totals.games - reader_.games());
}

void WorkerSource::repair_and_prune() {
  repair_shards(run_, reader_);
  if (prunes_) prune_shards(run_, reader_, window_.oldest_time());
}

bool WorkerSource::sample_fresh(int count, int64_t new_rows, Random& random,
                                TrainingBatch& batch) const {
  if (new_rows > 0) window_.sample(count, new_rows, random, batch);
  return new_rows > 0;
}

GameSums WorkerSource::read_new_games() {
  run_.require_same_folder();
  return read_into_window(reader_, encoder_, targets_, 0, window_, threads_, &teaching_);
}

GameSums WorkerSource::wait_for_games(const Enough& enough) {
  GameSums sums = read_new_games();
  while (!enough(counts())) {
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
    sums += read_new_games();
  }
  return sums;
}

}  // namespace keima
