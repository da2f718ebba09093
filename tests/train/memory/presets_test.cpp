// Measures the memory of the presets' learners on the CPU, and scales it to their real batches.

#include <gtest/gtest.h>

#include "base/config_file.h"
#include "tests/train/learner/training_support.h"
#include "tests/train/memory/limited_memory.h"
#include "train/learner/learning_rule.h"
#include "train/learner/trial_step.h"
#include "train/run/stages.h"
#include "train/run/train_options.h"

namespace keima {
namespace {

constexpr int64_t kCardBytes = 8'000'000'000;
// An allowance for what is on the card before the trial: CUDA itself, self-play and a desktop.
constexpr int64_t kOtherBytes = 2'500'000'000;

struct MemoryNeeds {
  int64_t fixed = 0;  // The learner's buffers, its optimiser's scratch, and two staged batches.
  int64_t per_row = 0;

  int64_t of_part(int rows) const { return fixed + rows * per_row; }
};

// An upper bound, in fp32: what a step needs whatever its rows is counted again for every two rows.
MemoryNeeds measure(const RunSettings& settings, const Model& network) {
  const auto batch = [&](Shape shape, int rows) { return trial_batch(network, {&shape, 1}, rows); };
  const int64_t before = tensor_bytes();
  std::unique_ptr<Learner> learner = make_torch_learner(network, settings.train.learner);
  MemoryNeeds needs = {tensor_bytes() - before};
  needs.fixed += peak_bytes_of([&] { learner->fit(batch({2, 2}, 2), 0); });
  needs.fixed += 2 * peak_bytes_of([&] {
                   learner->stage(batch(settings.game.shape, settings.train.batch_size));
                 });
  learner = make_torch_learner(network, {.optimiser = Optimiser::sgd});
  needs.per_row = peak_bytes_of([&] { learner->fit(batch(settings.game.shape, 2), 0); }) / 2;
  return needs;
}

// With the network of its last stage.
RunSettings preset(const std::string& name) {
  RunSettings settings;
  Options options;
  settings.declare(options);
  load_config_or_preset(name, options);
  const NetworkSize last = stage_at(settings, kMaxRows).network;
  settings.net.blocks = last.blocks;
  settings.net.channels = last.channels;
  return settings;
}

TEST(SlowPresets, EachHasASplitThatFitsAnEightGigabyteCard) {
  for (const char* name : {"9x9-gpu", "13x13-gpu", "19x19-gpu", "alphago-zero"}) {
    const RunSettings settings = preset(name);
    const MemoryNeeds needs = measure(settings, settings.net.make_network(1));
    const int64_t room = kCardBytes - kOtherBytes - kSpareGpuBytes;
    int rows = settings.train.batch_size;
    while (rows >= kLeastPartRows && needs.of_part(rows) > room) rows /= 2;
    fmt::print("{}: {} MB and {:.1f} MB a row, so parts of {} rows fit\n", name,
               needs.fixed / 1'000'000, static_cast<double>(needs.per_row) / 1e6, rows);
    EXPECT_GE(rows, kLeastPartRows) << name;
  }
}

TEST(SlowPresets, TheScaledFigureBoundsARealStep) {
  RunSettings settings = preset("9x9-gpu");
  settings.train.batch_size = 64;
  const Model network = settings.net.make_network(1);
  const int64_t bound = measure(settings, network).of_part(64);
  const int64_t real = peak_bytes_of([&] {
    make_torch_learner(network, settings.train.learner)
        ->step(random_batch(network, 9, 9, 64, 1), 0);
  });
  fmt::print("A step of 64 rows takes {} MB, and its bound is {} MB\n", real / 1'000'000,
             bound / 1'000'000);
  EXPECT_LE(real, bound);
  EXPECT_GT(real, bound / 3);
}

}  // namespace
}  // namespace keima
