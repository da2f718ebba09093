#include "app/bench/benchmark.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/error.h"
#include "base/os/system.h"
#include "base/stopwatch.h"
#include "base/thread_pool.h"
#include "net/backend/backend_choice.h"
#include "net/eval/gpu_engine.h"
#include "net/features/codec.h"
#include "search/driver.h"
#include "search/softmax.h"
#include "selfplay/worker.h"

namespace keima {
namespace {

constexpr int kSamplePositions = 1000;
constexpr int kSmallestBatch = 8;
constexpr int kLargestCpuBatch = 256;
constexpr int kLargestGpuBatch = 2048;
constexpr int kLargestStandInBatch = 32;
// A device that takes longer has long been full, and larger trials would only hold the user up.
constexpr double kLongestBatchSeconds = 0.2;
constexpr int kRounds = 5;
constexpr int kSearches = 4;

std::shared_ptr<Evaluator> warm_evaluator(const Model& model, const RunSettings& settings) {
  std::shared_ptr<Evaluator> evaluator = make_evaluator(model, settings.engine);
  WarmUp(settings.engine).finish(*evaluator, settings.game.shape);
  return evaluator;
}

double rate_at(int batch_size, const Model& model, EngineOptions engine,
               const std::vector<Position>& positions, double seconds) {
  engine.max_batch = batch_size;
  // A GPU needs two batches in flight, and one more on its way.
  const int callers =
      engine.on_gpu() ? 3 * static_cast<int>(engine.devices().size()) : engine.threads;
  return batch_rate(*make_backend(model, engine), encode_rows(model, positions, batch_size),
                    callers, seconds, make_decoder(model)->outputs(/*with_ownership=*/false));
}

int best_batch_size(const Model& model, const EngineOptions& engine,
                    const std::vector<Position>& positions, double seconds) {
  int largest = engine.on_gpu() ? kLargestGpuBatch : kLargestCpuBatch;
  if (device_kind(engine.device) == DeviceKind::stand_in) largest = kLargestStandInBatch;
  const double each = seconds / (2 * (1 + std::log2(largest / kSmallestBatch)));
  std::vector<NetworkRate> trials;
  for (int size = kSmallestBatch; size <= largest; size *= 2) {
    const auto trial = [&] { return rate_at(size, model, engine, positions, each); };
    try {
      trials.push_back({std::max(trial(), trial()), size});
    } catch (const OutOfMemoryError&) {
      if (trials.empty()) throw;
      break;
    }
    if (size / trials.back().evals_per_second > kLongestBatchSeconds) break;
  }
  return first_near_the_best(trials).batch_size;
}

std::vector<float> legal_policy(const Position& position, const Evaluation& evaluation) {
  std::vector<Move> moves;
  position.legal_moves(moves);
  std::vector<float> policy;
  policy.reserve(moves.size());
  for (const Move move : moves) policy.push_back(evaluation.policy[position.shape().index(move)]);
  softmax(policy);
  return policy;
}

}  // namespace

InputRows encode_rows(const Model& model, const std::vector<Position>& positions, int count) {
  const Encoder& encoder = encoder_for(model);
  const Shape shape = positions.front().shape();
  InputRows rows;
  resize_rows(encoder, shape, count, rows);
  for (int row = 0; row < count; ++row)
    encode_row(encoder, positions[row * positions.size() / count], Symmetry(0, shape), row, rows);
  return rows;
}

double parallel_rate(int threads, double seconds, const std::function<double(int)>& work) {
  ThreadPool pool(threads);
  pool.run(work);  // The first batch of a size prepares plans and buffers.
  std::vector<double> counts(threads);
  std::vector<double> rates(threads);
  const Stopwatch clock;
  pool.run([&](int thread) {
    do {
      counts[thread] += work(thread);
    } while (clock.seconds() < seconds);
    rates[thread] = counts[thread] / clock.seconds();
  });
  // Threads that share a core run one after another, so their own rates do not add up.
  if (threads > core_count())
    return std::accumulate(counts.begin(), counts.end(), 0.0) / clock.seconds();
  return std::accumulate(rates.begin(), rates.end(), 0.0);
}

double batch_rate(Backend& backend, const InputRows& rows, int threads, double seconds,
                  OutputSet wanted) {
  std::vector<Inference> batches(threads);
  for (Inference& batch : batches) batch = {rows, {}, wanted};
  return parallel_rate(threads, seconds, [&](int thread) {
    backend.submit(batches[thread]);
    backend.wait(batches[thread]);
    return rows.count;
  });
}

std::vector<Position> sample_positions(const Model& model, const Settings& settings,
                                       double seconds) {
  const std::unique_ptr<Evaluator> evaluator = make_evaluator(model, settings.engine);
  const Position empty = settings.game.empty_position();
  Random random(settings.engine.seed);
  std::vector<Position> positions = {empty};
  std::vector<Move> moves;
  const Stopwatch clock;
  while (positions.size() < kSamplePositions &&
         (positions.size() <= settings.game.shape.width || clock.seconds() < seconds)) {
    Position position = positions.back();
    position.legal_moves(moves);
    position.play(moves[random.pick(legal_policy(position, evaluator->evaluate(position)))]);
    const bool has_ended = position.is_over() || position.move_count() > 2 * empty.shape().area();
    positions.push_back(has_ended ? empty : position);
  }
  return positions;
}

std::vector<NetworkRate> network_rates(const Model& model,
                                       const std::vector<EngineOptions>& engines,
                                       const std::vector<Position>& positions, double seconds) {
  std::vector<NetworkRate> rates;
  rates.reserve(engines.size());
  for (const EngineOptions& engine : engines)
    rates.push_back({0, best_batch_size(model, engine, positions, seconds / 2)});
  // Timed again, since the best of short trials flatters, and in turns, since machines drift.
  for (int round = 0; round < kRounds; ++round) {
    for (size_t index = 0; index < engines.size(); ++index) {
      rates[index].evals_per_second += rate_at(rates[index].batch_size, model, engines[index],
                                               positions, seconds / (2 * kRounds)) /
                                       kRounds;
    }
  }
  return rates;
}

double search_rate(const Model& model, const Settings& settings,
                   const std::vector<Position>& positions, double seconds) {
  const std::shared_ptr<Evaluator> evaluator = warm_evaluator(model, settings);
  // Openings, where no visit is spared its evaluation by the end of the game. There are several,
  // since the share that the cache answers varies from one to the next.
  double visits = 0;
  const Stopwatch clock;
  for (int count = 1; count <= kSearches; ++count) {
    const size_t moves =
        std::min<size_t>(count * settings.game.shape.width / 3, positions.size() - 1);
    Search search(positions[moves], settings.search);
    SearchPlan plan;
    plan.visits = std::numeric_limits<int>::max();
    plan.salt = count;
    search.start(plan);
    run_search(search, *evaluator, {settings.engine.threads, settings.play.batch_size},
               [&] { return clock.seconds() >= seconds * count / kSearches; });
    visits += search.visits();
  }
  return visits / clock.seconds();
}

double selfplay_rate(const Model& model, const RunSettings& settings, double seconds) {
  const NamedNetwork network{"", warm_evaluator(model, settings)};
  const int gpu_games = games_to_fill(settings.engine, *network.evaluator, settings.game.shape);
  Worker worker(
      settings.on_device(settings.engine.on_gpu(), gpu_games), settings.engine.threads,
      mix(settings.engine.seed), [&] { return NamedNetwork(network); }, [](const GameRecord&) {});
  const auto rate_over = [&](double duration) {
    const int64_t before = worker.counts().evaluations;
    const Stopwatch clock;
    worker.run([&] { return clock.seconds() >= duration && worker.counts().evaluations > before; });
    return static_cast<double>(worker.counts().evaluations - before) / clock.seconds();
  };
  // At first every game asks for the same few positions.
  rate_over(seconds / 4);
  return rate_over(seconds * 3 / 4);
}

Disagreement disagreement(const Model& model, const EngineOptions& engine,
                          const EngineOptions& reference, const std::vector<Position>& positions) {
  const std::unique_ptr<Evaluator> tested = make_evaluator(model, engine);
  const std::unique_ptr<Evaluator> trusted = make_evaluator(model, reference);
  const double share = 1.0 / static_cast<double>(positions.size());
  Disagreement mean;
  for (const Position& position : positions) {
    const Evaluation got = tested->evaluate(position);
    const Evaluation wanted = trusted->evaluate(position);
    const std::vector<float> q = legal_policy(position, got);
    const std::vector<float> p = legal_policy(position, wanted);
    // The terms q - p sum to zero, and keep rounding from making the sum negative.
    for (size_t i = 0; i < p.size(); ++i) {
      mean.policy_kl += share * (p[i] * std::log(static_cast<double>(p[i]) / q[i]) + (q[i] - p[i]));
    }
    mean.value_error += share * 2 * std::abs(got.value.winrate() - wanted.value.winrate());
    mean.score_error += share * std::abs(got.value.score - wanted.value.score);
  }
  return mean;
}

}  // namespace keima
