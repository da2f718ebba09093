#include "app/benchmark.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/parallel.h"
#include "base/stopwatch.h"
#include "net/codec.h"
#include "search/parallel_search.h"
#include "search/softmax.h"
#include "selfplay/worker.h"

namespace keima {
namespace {

constexpr int kSamplePositions = 1000;
constexpr int kBatchSizes = 6;  // Each is twice the one before.
constexpr int kRounds = 5;

NetworkSource fixed_source(const Model& model, const EngineOptions& engine) {
  return [network = NamedNetwork{"", make_evaluator(model, engine)}] { return network; };
}

InputRows encode_rows(const Model& model, const std::vector<Position>& positions, int count) {
  const Encoder& encoder = encoder_for(model);
  const Shape shape = positions.front().shape();
  const int globals = encoder.global_count();
  InputRows rows{shape.width, shape.height, count, std::vector<uint32_t>(count * shape.area()),
                 std::vector<float>(count * globals)};
  for (int row = 0; row < count; ++row) {
    encoder.encode(positions[row * positions.size() / count], Symmetry(0, shape),
                   std::span(rows.planes).subspan(row * shape.area(), shape.area()),
                   std::span(rows.globals).subspan(row * globals, globals));
  }
  return rows;
}

double batch_rate(Backend& backend, const InputRows& rows, int threads, double seconds) {
  std::vector<double> rates(threads);
  run_parallel(threads, [&](int thread, const std::atomic<bool>&) {
    Inference inference{rows, {}};
    const auto evaluate = [&] {
      backend.submit(inference);
      backend.wait(inference);
    };
    evaluate();  // The first batch of a size prepares plans and buffers.
    const Stopwatch clock;
    double count = 0;
    do {
      evaluate();
      count += rows.count;
    } while (clock.seconds() < seconds);
    rates[thread] = count / clock.seconds();
  });
  return std::accumulate(rates.begin(), rates.end(), 0.0);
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

std::vector<Position> selfplay_positions(const Model& model, const Settings& settings) {
  SelfplaySettings quick = settings;
  quick.selfplay.visits = std::min(quick.selfplay.visits, 8);
  std::vector<Position> positions;
  const auto keep = [&](const GameRecord& game) {
    Position position = start_position(game);
    for (const MoveRecord& move : game.moves) {
      positions.push_back(position);
      position.play(move.turn.move);
    }
  };
  const int games = kSamplePositions / (settings.game.size * settings.game.size) + 1;
  Worker(quick, settings.engine.threads, settings.engine.seed, fixed_source(model, settings.engine),
         keep, games)
      .run([] { return false; });
  return positions;
}

std::vector<NetworkRate> network_rates(const Model& model,
                                       const std::vector<EngineOptions>& engines,
                                       const std::vector<Position>& positions, double seconds) {
  std::vector<std::unique_ptr<Backend>> backends;
  backends.reserve(engines.size());
  for (const EngineOptions& engine : engines) backends.push_back(make_backend(model, engine));
  const auto rate = [&](size_t index, int batch_size, double duration) {
    return batch_rate(*backends[index], encode_rows(model, positions, batch_size),
                      engines[index].threads, duration);
  };

  std::vector<NetworkRate> rates(engines.size());
  for (size_t index = 0; index < engines.size(); ++index) {
    const int smallest = engines[index].on_gpu() ? 32 : 8;
    double best = 0;
    for (int trial = 0; trial < 2 * kBatchSizes; ++trial) {
      const int size = smallest << trial % kBatchSizes;
      const double measured = rate(index, size, seconds / (4 * kBatchSizes));
      if (measured > best) rates[index].batch_size = size;
      best = std::max(best, measured);
    }
  }
  // Timed again, since the best of short trials flatters, and in turns, since machines drift.
  for (int round = 0; round < kRounds; ++round) {
    for (size_t index = 0; index < engines.size(); ++index) {
      rates[index].evals_per_second +=
          rate(index, rates[index].batch_size, seconds / (2 * kRounds)) / kRounds;
    }
  }
  return rates;
}

double search_rate(const Model& model, const Settings& settings,
                   const std::vector<Position>& positions, double seconds) {
  const std::unique_ptr<Evaluator> evaluator = make_evaluator(model, settings.engine);
  // An opening, where no visit is spared its evaluation by the end of the game.
  const size_t opening = std::min<size_t>(settings.game.size, positions.size() - 1);
  Search search(positions[opening], settings.search);
  SearchPlan plan;
  plan.visits = std::numeric_limits<int>::max();
  search.start(plan);
  const Stopwatch clock;
  run_search(search, *evaluator, {settings.engine.threads, settings.play.batch_size},
             [&] { return clock.seconds() >= seconds; });
  return search.visits() / clock.seconds();
}

double selfplay_rate(const Model& model, const Settings& settings, double seconds) {
  Worker worker(settings, settings.engine.threads, mix(settings.engine.seed),
                fixed_source(model, settings.engine), [](const GameRecord&) {});
  const Stopwatch clock;
  worker.run([&] { return clock.seconds() >= seconds && worker.counts().evaluations > 0; });
  return static_cast<double>(worker.counts().evaluations) / clock.seconds();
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
