#include "train/run_start.h"

#include <fmt/format.h>

#include <cmath>

#include "base/error.h"
#include "base/random.h"
#include "net/architecture.h"
#include "train/learner_choice.h"

namespace keima {
namespace {

constexpr const char* kParentNote = "started_from";

Model first_network(const RunSettings& settings, const std::optional<Model>& parent) {
  const NetOptions& net = settings.net;
  if (!parent)
    return make_residual_network(net.blocks, net.channels, settings.engine.seed, net.reply_head);
  require_trainable(*parent);
  Model network = split_checkpoint(*parent).network;
  network.notes[kParentNote] = network_name(*parent);
  return network;
}

// For a network whose games are not among the run's.
void count_as_parent(RunTotals totals, const RunSettings& settings, Model& network) {
  // A fixed set makes no rows, and the first stage's rate would undo what it taught.
  if (totals.rows == 0)
    totals.rows = std::llround(static_cast<double>(totals.samples) / settings.train.reuse);
  totals.parent_games = totals.games;
  totals.parent_rows = totals.rows;
  write_totals(totals, network);
}

}  // namespace

Checkpoint starting_point(const RunFolder& run, const RunSettings& settings,
                          const std::optional<Model>& parent) {
  if (std::optional<Checkpoint> stored = load_checkpoint(run)) {
    if (parent && stored->network.notes[kParentNote] != network_name(*parent)) {
      throw UsageError(
          "{} holds a run that did not start from that network; choose another --run, or resume "
          "this one without --from",
          run.root().string());
    }
    return std::move(*stored);
  }
  Model network = first_network(settings, parent);
  RunTotals totals = read_totals(network);
  totals.run_id = fmt::format("{:08x}", fresh_seed() >> 32);
  totals.generation = 0;
  count_as_parent(totals, settings, network);
  return {std::move(network), {}};
}

void leave_fixed_set(const RunSettings& settings, Model& network) {
  const RunTotals totals = read_totals(network);
  if (totals.rows == 0) count_as_parent(totals, settings, network);
}

}  // namespace keima
