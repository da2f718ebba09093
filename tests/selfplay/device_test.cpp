#include <cmath>
#include <latch>
#include <set>

#include "base/parallel.h"
#include "net/backend/deferring_device.h"
#include "net/backend/device_queue.h"
#include "net/backend/overflow_retry.h"
#include "net/eval/engine_options.h"
#include "net/eval/network_evaluator.h"
#include "net/graph/architecture.h"
#include "search/driver.h"
#include "tests/net/reference/reference.h"
#include "tests/support/games.h"
#include "tests/support/host_device.h"
#include "tests/support/queued_backend.h"
#include "tests/support/scratch.h"

namespace keima {
namespace {

using Queues = std::vector<std::shared_ptr<DeviceQueue>>;

Model network(int seed) { return with_random_tensors(make_residual_network(1, 8, 1), seed); }

// Its results do not depend on the batch, so they can be compared exactly.
std::unique_ptr<Backend> native(const Model& model) {
  return make_backend(model, EngineOptions{.device = "cpu"}.resolved());
}

Queues deferring_queues(int count, const HostDevice::MakeBackend& inner = native) {
  Queues queues(count);
  for (auto& queue : queues) {
    queue = std::make_shared<DeviceQueue>(
        std::make_unique<DeferringDevice>(std::make_unique<HostDevice>(inner)));
  }
  return queues;
}

std::vector<std::vector<float>> outputs_of(Backend& backend, const InputRows& rows) {
  Inference inference{rows, {}};
  backend.submit(inference);
  backend.wait(inference);
  return inference.outputs;
}

// Fails on batches of two widths, and notes the sizes that it meets.
class PickyBackend final : public Backend {
 public:
  PickyBackend(const Model& model, std::set<int>& sizes) : inner_(native(model)), sizes_(sizes) {}

  void submit(Inference& inference) override {
    sizes_.insert(inference.input.count);
    if (inference.input.width == 4) throw OutOfMemoryError("out of memory");
    if (inference.input.width == 5) throw std::runtime_error("the device is lost");
    inner_->submit(inference);
  }
  void wait(Inference& inference) override { inner_->wait(inference); }

 private:
  std::unique_ptr<Backend> inner_;
  std::set<int>& sizes_;
};

// Notes each batch's outputs, and claims a quarter of a second for it. Its first batch is held back
// until `release`, so that later jobs are sure to meet in the queue.
class NotingDevice final : public Device {
 public:
  std::unique_ptr<DeviceNetwork> load(const Model& model, const DeviceSettings& settings) override {
    return inner_.load(model, settings);
  }
  HostBuffers prepare(int slot, const DeviceNetwork& network, BatchShape shape) override {
    asked.push_back(shape.outputs);
    if (asked.size() == 1) {
      started.count_down();
      release.wait();
    }
    return inner_.prepare(slot, network, shape);
  }
  void launch(int slot) override { inner_.launch(slot); }
  double wait(int /*slot*/) override { return 0.25; }

  std::vector<OutputSet> asked;
  std::latch started{1};
  std::latch release{1};

 private:
  HostDevice inner_{native};
};

// Gives infinity in the last output of every row whose first global is negative.
class OverflowingBackend final : public Backend {
 public:
  explicit OverflowingBackend(const Model& model) : inner_(native(model)) {}

  void submit(Inference& inference) override { inner_->submit(inference); }
  void wait(Inference& inference) override {
    inner_->wait(inference);
    const InputRows& input = inference.input;
    std::vector<float>& output = inference.outputs.back();
    for (size_t row = 0; row < input.count; ++row) {
      if (input.globals[row * input.globals.size() / input.count] < 0)
        output[(row + 1) * output.size() / input.count - 1] = INFINITY;
    }
  }

 private:
  std::unique_ptr<Backend> inner_;
};

// Counts the batches that it holds at once.
class CountingDevice final : public Device {
 public:
  std::unique_ptr<DeviceNetwork> load(const Model& model, const DeviceSettings& settings) override {
    return inner_.load(model, settings);
  }
  HostBuffers prepare(int slot, const DeviceNetwork& network, BatchShape shape) override {
    return inner_.prepare(slot, network, shape);
  }
  void launch(int slot) override {
    most_in_flight = std::max(most_in_flight, ++in_flight_);
    inner_.launch(slot);
  }
  double wait(int /*slot*/) override {
    --in_flight_;
    return 0;
  }

  int most_in_flight = 0;

 private:
  HostDevice inner_{native};
  int in_flight_ = 0;
};

TEST(DeviceQueue, NoBatchWaitsOnACardThatALearnerShares) {
  const Model model = network(1);
  for (const bool is_shared : {true, false}) {
    auto device = std::make_unique<CountingDevice>();
    const CountingDevice& counts = *device;
    const auto queue = std::make_shared<DeviceQueue>(std::move(device));
    queue->set_shared(is_shared);
    outputs_of(*make_queued_backend(model, {queue}, {.max_batch = 8}),
               random_rows(model, 3, 3, 32, 1));
    EXPECT_EQ(counts.most_in_flight, is_shared ? 1 : 2);
  }
}

TEST(DeviceQueue, ABatchHasTheOutputsOfAllItsJobsAndTheDeviceSaysHowLongItWorked) {
  const Model model = network(1);
  auto owned = std::make_unique<NotingDevice>();
  NotingDevice& device = *owned;
  const auto queue = std::make_shared<DeviceQueue>(std::move(owned));
  const auto backend = make_queued_backend(model, {queue}, {});
  std::array<Inference, 3> jobs;
  for (int i = 0; i < 3; ++i) {
    jobs[i] = {random_rows(model, 3, 3, 2, i), {}, OutputSet{1} << i};
    backend->submit(jobs[i]);
    device.started.wait();
  }
  device.release.count_down();
  for (int i = 0; i < 3; ++i) {
    backend->wait(jobs[i]);
    std::vector<std::vector<float>> expected(model.outputs.size());
    expected[i] = outputs_of(*native(model), jobs[i].input)[i];
    EXPECT_EQ(jobs[i].outputs, expected);
  }
  EXPECT_EQ(device.asked, std::vector<OutputSet>({0b001, 0b110}));
  EXPECT_EQ(queue->busy_seconds(), 0.5);
}

TEST(DeviceQueue, AnEvaluatorAsksForOwnershipOnlyIfARequestWantsIt) {
  const Model trained = make_residual_network(1, 8, 1, {{"reply", HeadLayout::moves}});
  const Model model = without_training_heads(trained);
  validate(model);
  EXPECT_EQ(model, make_residual_network(1, 8, 1));
  auto owned = std::make_unique<NotingDevice>();
  NotingDevice& device = *owned;
  device.release.count_down();
  NetworkEvaluator evaluator(
      model, make_queued_backend(model, {std::make_shared<DeviceQueue>(std::move(owned))}, {}), 1);
  const Position position(Shape{3, 3}, {}, 7);
  for (const bool with_ownership : {false, true}) {
    std::array<Evaluation, 2> results;
    Batch batch;
    evaluator.add(batch, position, results[0], false);
    evaluator.add(batch, position, results[1], with_ownership);
    evaluator.submit(batch);
    evaluator.wait(batch);
    EXPECT_EQ(contains(device.asked.back(), model.output_index("ownership")), with_ownership);
    EXPECT_EQ(results[1].ownership.size(), with_ownership ? 9 : 0);
  }
}

TEST(OverflowRetry, EvaluatesOnlyTheRowsThatOverflowedAgain) {
  const Model model = network(1);
  std::set<int> retried;
  int made = 0;
  const auto backend = with_overflow_retry(std::make_unique<OverflowingBackend>(model), model,
                                           [&](const Model& same) {
                                             ++made;
                                             return std::make_unique<PickyBackend>(same, retried);
                                           });
  InputRows input = random_rows(model, 3, 3, 5, 1);
  std::ranges::fill(input.globals, 1.0F);
  outputs_of(*backend, input);
  EXPECT_EQ(made, 0);
  for (const int row : {4, 1}) {
    input.globals[row * input.globals.size() / 5] = -1;
    EXPECT_EQ(outputs_of(*backend, input), outputs_of(*native(model), input));
  }
  EXPECT_EQ(made, 1);
  EXPECT_EQ(retried, std::set({1, 2}));
}

TEST(DeviceQueue, ManyThreadsNetworksAndSizesEachGetTheirOwnResults) {
  const std::array models = {network(1), network(2)};
  for (const int devices : {1, 2}) {
    const Queues queues = deferring_queues(devices);
    const std::array queued = {make_queued_backend(models[0], queues, {.max_batch = 16}),
                               make_queued_backend(models[1], queues, {.max_batch = 24})};
    const std::array direct = {native(models[0]), native(models[1])};
    run_parallel(4, [&](int thread, const std::atomic<bool>&) {
      Random random(thread);
      for (int round = 0; round < 40; ++round) {
        std::array<Inference, 2> pair;
        for (int i = 0; i < 2; ++i) {
          pair[i].input = random_rows(models[i], 3 + random.chance(0.5), 3,
                                      static_cast<int>(random.below(40)), random.next());
          queued[i]->submit(pair[i]);
        }
        for (int i = 0; i < 2; ++i) {
          queued[i]->wait(pair[i]);
          ASSERT_TRUE(pair[i].outputs == outputs_of(*direct[i], pair[i].input));
        }
      }
    });
    for (const auto& queue : queues) EXPECT_EQ(queue->unfinished_rows(), 0);
  }
}

TEST(DeviceQueue, BatchesHaveFewSizesAndAFailureReachesOnlyItsOwner) {
  std::set<int> sizes;
  const Model model = network(1);
  const auto backend = make_queued_backend(
      model,
      deferring_queues(
          1, [&](const Model& any) { return std::make_unique<PickyBackend>(any, sizes); }),
      {.max_batch = 100});
  const auto run_out_of_memory = [&] { outputs_of(*backend, random_rows(model, 4, 4, 250, 1)); };
  EXPECT_TRUE(fails_with("out of memory", run_out_of_memory));
  EXPECT_THROW(run_out_of_memory(), OutOfMemoryError);
  run_parallel(4, [&](int thread, const std::atomic<bool>&) {
    const InputRows input = random_rows(model, 5, 5, 20, thread);
    for (int round = 0; round < 200; ++round)
      ASSERT_TRUE(fails_with("the device is lost", [&] { outputs_of(*backend, input); }));
  });
  for (int rows = 1; rows < 130; rows += 3) {
    const InputRows input = random_rows(model, 2, 2, rows, rows);
    ASSERT_TRUE(outputs_of(*backend, input) == outputs_of(*native(model), input));
  }
  EXPECT_EQ(sizes, std::set({8, 16, 32, 48, 64, 96, 100}));
}

TEST(DeferringDevice, ShowsAnEarlyReadAndAReusedSlot) {
  DeferringDevice device(std::make_unique<HostDevice>(native));
  const auto loaded = device.load(network(1), {});
  const HostBuffers buffers = device.prepare(0, *loaded, {3, 3, 1});
  device.launch(0);
  EXPECT_TRUE(std::isnan(buffers.outputs[0][0]));
  EXPECT_THROW(device.prepare(0, *loaded, {3, 3, 1}), std::logic_error);
  device.wait(0);
  EXPECT_TRUE(std::isfinite(buffers.outputs[0][0]));
}

TEST(DeviceQueue, SelfplayAndASharedSearchRunOnTwoDevices) {
  const Model model = network(1);
  const auto play = [&](std::unique_ptr<Backend> backend, int threads) {
    const NamedNetwork named{"", std::make_shared<NetworkEvaluator>(model, std::move(backend), 1)};
    std::set<uint64_t> ids;
    Worker(
        small_selfplay(4), threads, 1, [&] { return NamedNetwork(named); },
        [&](const GameRecord& game) { ids.insert(game.id); }, 30)
        .run([] { return false; });
    Search search(Position(Shape{5, 5}, {}, 7), {});
    search.start({500, {}, {}, 1});
    run_search(search, *named.evaluator, {threads, 4});
    EXPECT_EQ(search.visits(), 500);
    return ids;
  };
  EXPECT_EQ(play(make_queued_backend(model, deferring_queues(2), {.max_batch = 8}), 3),
            play(native(model), 1));
}

}  // namespace
}  // namespace keima
