#include "train/run/latest_network.h"

#include <spdlog/spdlog.h>

#include <chrono>
#include <thread>
#include <utility>

#include "base/error.h"
#include "net/format/network_file.h"

namespace keima {

LatestNetwork::LatestNetwork(const RunFolder& run, EngineOptions engine)
    : path_(run.latest()), engine_(std::move(engine)) {
  // A learner that starts again replaces a damaged network.
  for (refresh_unless_damaged(); !network_.evaluator; refresh_unless_damaged())
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
}

NamedNetwork LatestNetwork::current() const {
  const std::scoped_lock lock(mutex_);
  return network_;
}

void LatestNetwork::refresh() {
  try {
    refresh_unless_damaged();
    last_fault_.clear();
  } catch (const Error& error) {
    if (std::exchange(last_fault_, error.what()) != error.what()) spdlog::warn("{}", error.what());
  }
}

void LatestNetwork::refresh_unless_damaged() {
  const std::optional<FileStatus> status = current_status(path_);
  // It is absent for a moment while the learner sets a damaged one aside.
  if (!status || status == read_status_) return;
  try {
    const Model model = load_network(path_);
    const RunTotals totals = read_totals(model);
    if (network_.evaluator && totals.run_id != totals_.run_id)
      throw Error("{} is no longer this run's, so its last network stays in use", path_.string());
    if (totals.generation < totals_.generation) {
      spdlog::warn("{} has gone back from generation {} to {}", path_.string(), totals_.generation,
                   totals.generation);
    }
    totals_ = totals;
    NamedNetwork network{network_name(model), make_evaluator(model, engine_), read_effort(model),
                         totals.rows};
    const std::scoped_lock lock(mutex_);
    std::swap(network_, network);
    is_trained_ = totals.samples > 0;
  } catch (const DamageError& error) {
    spdlog::warn("{}; waiting for the learner to replace it", error.what());
  }
  read_status_ = status;
}

}  // namespace keima
