#include "app/bench/peak.h"

#include <algorithm>

#include "base/stopwatch.h"
#include "net/backend/cpu/cpu_backend.h"

namespace keima {
namespace {

constexpr int kTurns = 10;

}  // namespace

Peak measure_peak(const Model& model, const EngineOptions& engine, const InputRows& batch,
                  double seconds) {
  const Precision precision = parse_precision(engine.precision);
  const double products = cpu_product_count(model, precision, batch.width, batch.height);
  const std::unique_ptr<Backend> backend = make_backend(model, engine);
  const double turn = seconds / kTurns;
  const auto flat_out = [&](Precision kind) {
    const std::function<double()> burst = cpu_peak_burst(kind, engine.vector_target);
    return parallel_rate(engine.threads, turn / 5, [&](int /*thread*/) { return burst(); });
  };
  Peak peak;
  const Stopwatch clock;
  for (int done = 0; done < kTurns && (done == 0 || clock.seconds() < 2 * seconds); ++done) {
    peak.int16 = std::max(peak.int16, flat_out(Precision::int16));
    peak.fp32 = std::max(peak.fp32, flat_out(Precision::fp32));
    peak.network = std::max(peak.network,
                            products * batch_rate(*backend, batch, engine.threads, turn * 3 / 5));
  }
  return peak;
}

}  // namespace keima
