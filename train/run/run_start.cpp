#include "train/run/run_start.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/error.h"
#include "base/random.h"
#include "net/format/tensor_file.h"
#include "selfplay/distil/distil_options.h"
#include "train/learner/learner_choice.h"
#include "train/run/stages.h"

namespace keima {

// Biases and running means start at zero, and any training moves some.
bool is_untrained(const Model& network) {
  return std::ranges::all_of(network.tensors, [](const auto& entry) {
    return (!entry.first.ends_with(".bias") && !entry.first.ends_with(".mean")) ||
           std::ranges::all_of(entry.second.values, [](float x) { return x == 0; });
  });
}

namespace {

constexpr const char* kParentNote = "started_from";
constexpr const char* kParentChecksumNote = "parent_checksum";

// Networks from outside a run all have one name, so their weights tell them apart.
bool started_from(const Model& network, const Model& parent) {
  const auto name = network.notes.find(kParentNote);
  const auto sum = network.notes.find(kParentChecksumNote);
  if (name == network.notes.end() || name->second != network_name(parent)) return false;
  return sum == network.notes.end() ||
         sum->second == checksum(split_checkpoint(parent).network.tensors);
}

Model first_network(const RunSettings& settings, const std::optional<Model>& parent) {
  if (!parent) return settings.net.make_network(settings.engine.seed);
  require_trainable(*parent);
  Model network = split_checkpoint(*parent).network;
  network.notes[kParentNote] = network_name(*parent);
  network.notes[kParentChecksumNote] = checksum(network.tensors);
  const std::string& encoder = settings.net.encoder;
  return can_take_encoder(network, encoder) ? with_encoder(network, encoder) : network;
}

// For a network whose games are not among the run's.
void count_as_parent(RunTotals totals, const RunSettings& settings, Model& network) {
  // A fixed set makes no rows, and the first stage's rate would undo what it taught.
  if (totals.rows == 0)
    totals.rows = std::llround(static_cast<double>(totals.samples) / settings.train.reuse);
  if (totals.rows == 0 && !is_untrained(network)) totals.rows = presumed_rows(settings, network);
  totals.parent_games = totals.games;
  totals.parent_rows = totals.rows;
  write_totals(totals, network);
}

}  // namespace

Checkpoint starting_point(const RunFolder& run, const RunSettings& settings,
                          std::optional<Checkpoint> stored, const std::optional<Model>& parent) {
  if (stored) {
    if (parent && !started_from(stored->network, *parent)) {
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

std::optional<std::string> parent_name(const Model& network) {
  const auto note = network.notes.find(kParentNote);
  return note == network.notes.end() ? std::nullopt : std::optional(note->second);
}

bool will_have_head(const NetOptions& options, const Model& network, const Head& head) {
  return network.has_output(head.name) ||
         std::ranges::count(options.heads_to_add(network), head.shape()) > 0;
}

// The sizes that the network has met before stay among its other sizes.
SelfplayOrigin selfplay_origin(const RunSettings& settings, const Model& earlier) {
  std::set<int> others;
  const Shape goal = settings.game.shape;
  const auto add = [&](Shape board) { others.insert({board.width, board.height}); };
  add(goal);
  for (const Share<Shape> other : size_shares(settings.selfplay.other_sizes)) add(other.kind);
  std::ranges::for_each(
      scheduled_boards(settings.selfplay.size_schedule, goal, read_totals(earlier).rows), add);
  if (const std::optional<SelfplayOrigin>& past = earlier.metadata.selfplay) {
    others.insert(past->size);
    others.insert(past->other_sizes.begin(), past->other_sizes.end());
  } else if (!earlier.metadata.teachers.empty()) {
    others.insert({kSmallestLabelledSide, kLargestLabelledSide});
  }
  const int size = goal.longer_side();
  others.erase(size);
  return {
      size,
      {others.begin(), others.end()},
      settings.game.komi,
      settings.game.rules,
      goal.width == goal.height ? std::nullopt : std::optional(std::pair(goal.width, goal.height))};
}

void leave_fixed_set(const RunSettings& settings, Model& network) {
  const RunTotals totals = read_totals(network);
  if (totals.rows == 0) count_as_parent(totals, settings, network);
}

}  // namespace keima
