// How fast the CPU can feed a GPU and a learner.

#include <fmt/format.h>

#include <chrono>
#include <limits>
#include <thread>

#include "base/os/system.h"
#include "base/stopwatch.h"
#include "net/backend/deferring_device.h"
#include "net/backend/device_queue.h"
#include "net/eval/network_evaluator.h"
#include "net/graph/architecture.h"
#include "search/driver.h"
#include "selfplay/worker.h"
#include "tests/support/host_device.h"
#include "tests/support/queued_backend.h"
#include "train/data/replay_window.h"

namespace keima {
namespace {

constexpr double kSeconds = 20;
constexpr int kDeviceBatch = 256;
constexpr double kDeviceSeconds = 0.010;

const Model& network() {
  static const Model model = make_residual_network(1, 8, 1);
  return model;
}

// Copies outputs from a table of noise, so games vary and go on to their natural end.
class FreeBackend final : public Backend {
 public:
  FreeBackend() : noise_(1 << 20) {
    Random random(1);
    for (float& x : noise_) x = static_cast<float>(random.normal());
  }

  void submit(Inference& inference) override {
    const InputRows& input = inference.input;
    inference.outputs.resize(network().outputs.size());
    for (size_t i = 0; i < inference.outputs.size(); ++i) {
      const int node = network().outputs[i].node;
      const int size = input.count * network().nodes[node].channels *
                       (network().is_spatial(node) ? input.width * input.height : 1);
      const auto start = noise_.begin() + static_cast<int>(mix(calls_++) % (noise_.size() - size));
      inference.outputs[i].assign(start, start + size);
    }
  }
  void wait(Inference& /*inference*/) override {}

 private:
  std::vector<float> noise_;
  std::atomic<uint64_t> calls_ = 0;
};

// Answers a fixed time after it is asked, like a GPU whose batches are far from full.
class DelayedBackend final : public Backend {
 public:
  int useful_rows(int /*width*/, int /*height*/) const override { return kDeviceBatch; }
  void submit(Inference& inference) override { free_.submit(inference); }
  void wait(Inference& /*inference*/) override {
    std::this_thread::sleep_for(std::chrono::duration<double>(kDeviceSeconds));
  }

 private:
  FreeBackend free_;
};

double selfplay_rate(std::unique_ptr<Backend> backend, int size, int threads, int batch_size,
                     int visits, const GameSink& sink) {
  SelfplaySettings settings;
  settings.game.shape = {size, size};
  settings.selfplay.batch_size = batch_size;
  settings.selfplay.visits = visits;
  const NamedNetwork named{"",
                           std::make_shared<NetworkEvaluator>(network(), std::move(backend), 1)};
  Worker worker(settings, threads, 1, [&] { return NamedNetwork(named); }, sink);
  const Stopwatch clock;
  worker.run([&] { return clock.seconds() > kSeconds; });
  return static_cast<double>(worker.counts().evaluations) / clock.seconds();
}

void measure_one_core(int size) {
  std::vector<GameRecord> games;
  const double rate = selfplay_rate(std::make_unique<FreeBackend>(), size, 1, 4, 32,
                                    [&](const GameRecord& game) { games.push_back(game); });
  ReplayWindow window({});
  const Stopwatch encoding;
  for (const GameRecord& game : games) window.add(encode_game(game, encoder_for(network()), {}));
  const double encoded = static_cast<double>(window.rows_added()) / encoding.seconds();

  constexpr int kRows = 1024;
  Random random(1);
  TrainingBatch batch;
  double drawn = 0;
  const Stopwatch drawing;
  for (; drawing.seconds() < 2; drawn += kRows) window.sample(kRows, window.size(), random, batch);
  fmt::print(
      "{0}x{0}, one core: {1:.0f} evaluations/s of self-play ({2} games), {3:.0f} rows/s encoded, "
      "{4:.0f} rows/s drawn\n",
      size, rate, games.size(), encoded, drawn / drawing.seconds());
}

// With more threads, only the walks down and up the tree take turns.
void measure_one_search(int size) {
  NetworkEvaluator evaluator(network(), std::make_unique<FreeBackend>(), 1);
  Search search(GameSpec{.shape = {size, size}}.empty_position(), {});
  SearchPlan plan;
  plan.visits = 100'000;
  search.start(plan);
  const Stopwatch clock;
  run_search(search, evaluator, {1, 8});
  fmt::print("{0}x{0}, one core: {1:.0f} visits/s in one search\n", size,
             search.visits() / clock.seconds());
}

void measure_waiting_search(int threads, int batch_size) {
  NetworkEvaluator evaluator(network(), std::make_unique<DelayedBackend>(), 1);
  Search search(GameSpec{.shape = {19, 19}}.empty_position(), {});
  SearchPlan plan;
  plan.visits = std::numeric_limits<int>::max();
  search.start(plan);
  const Stopwatch clock;
  run_search(search, evaluator, {threads, batch_size}, [&] { return clock.seconds() > 2; });
  const double rate = search.visits() / clock.seconds();
  fmt::print(
      "19x19, {} threads, play.batch_size {}: {:.0f} visits/s in one search, with {:.0f} leaves "
      "at a device that answers in {} ms\n",
      threads, batch_size, rate, rate * kDeviceSeconds, 1000 * kDeviceSeconds);
}

void measure_device() {
  const auto host = [](const Model&) { return std::make_unique<FreeBackend>(); };
  const auto queue = std::make_shared<DeviceQueue>(std::make_unique<DeferringDevice>(
      std::make_unique<HostDevice>(host), kDeviceSeconds / kDeviceBatch));
  // Few visits take a thousand games beyond their openings, where features cost least.
  const double rate =
      selfplay_rate(make_queued_backend(network(), {queue}, {.max_batch = kDeviceBatch}), 19, 2,
                    kDeviceBatch, 2, [](const GameRecord&) {});
  fmt::print(
      "19x19, two cores: {:.0f} evaluations/s, {:.1f}% of a device that takes {} ms for {}\n", rate,
      100 * rate * kDeviceSeconds / kDeviceBatch, 1000 * kDeviceSeconds, kDeviceBatch);
}

}  // namespace
}  // namespace keima

int main() {
  fmt::print("{}\n", keima::cpu_name());
  keima::measure_one_core(9);
  keima::measure_one_core(19);
  keima::measure_one_search(9);
  keima::measure_one_search(19);
  for (const int threads : {2, 16}) {
    keima::measure_waiting_search(threads, 8);
    keima::measure_waiting_search(threads, keima::kAutomaticBatch);
  }
  keima::measure_device();
}
