#include "net/eval/gpu_engine.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <mutex>
#include <optional>

#include "base/error.h"
#include "net/backend/device_queue.h"
#include "net/eval/network_evaluator.h"

namespace keima {
namespace {

constexpr int64_t kMostGames = 8192;  // The limit of selfplay.batch_size.

// A candidate that is named must run, or be an error.
bool cpu_may_take_over(const EngineOptions& engine) {
  return engine.may_fall_back_to_cpu && engine.backend == "auto" && engine.precision == "auto";
}

std::optional<DevicePlan> plan_from(const std::vector<Trial>& trials, const std::string& device,
                                    int max_batch) {
  DevicePlan plan{device, {}};
  for (size_t size = 0; size < plan.choices.size(); ++size) {
    const std::optional<Choice> choice = choose_fastest(trials, size, max_batch);
    if (!choice) return std::nullopt;
    plan.choices[size] = *choice;
  }
  return plan;
}

}  // namespace

ContactRequest contact_request(const EngineOptions& engine, const std::string& device) {
  return {.device = device,
          .backend = engine.backend,
          .precision = engine.precision,
          .graphs = engine.cuda_graphs,
          .insists = !cpu_may_take_over(engine)};
}

std::vector<DevicePlan> plan_gpus(const Model& model, const EngineOptions& engine) {
  std::vector<DevicePlan> plans;
  for (const std::string& device : engine.devices()) {
    const std::vector<Trial> trials = first_contact(model, contact_request(engine, device));
    if (const std::optional<DevicePlan> plan = plan_from(trials, device, engine.max_batch)) {
      plans.push_back(*plan);
      continue;
    }
    const std::string reasons = failures_text(trials);
    if (!cpu_may_take_over(engine)) {
      throw Error(
          "{} cannot run this network: {}. `keima bench --first-contact` tries again, and "
          "--device cpu uses the CPU",
          device, reasons);
    }
    static std::once_flag warning;
    std::call_once(warning,
                   [&] { spdlog::warn("using the CPU, as the GPU is unusable: {}", reasons); });
    return {};
  }
  return plans;
}

std::vector<DevicePlan> known_fp32_plans(const Model& model, const EngineOptions& engine) {
  std::vector<DevicePlan> plans;
  for (const std::string& device : engine.devices()) {
    const ContactRequest request = {.device = device, .limits = {.seconds = 0}};
    std::vector<Trial> trials = first_contact(model, request);
    // Recording a graph would hold up the other batches.
    std::erase_if(trials, [](const Trial& trial) {
      const Candidate& candidate = trial.candidate;
      return candidate.precision != Precision::fp32 || candidate.graphs ||
             (find_backend(candidate.backend).uses_libtorch && !may_load_libtorch());
    });
    if (const auto plan = plan_from(trials, device, engine.max_batch)) plans.push_back(*plan);
  }
  return plans;
}

EngineOptions moved_to_cpu(EngineOptions engine, const std::string& precision) {
  engine.device = "cpu";
  engine.backend = "native";
  engine.precision = precision;
  return engine.resolved();
}

EngineOptions chosen_engine(const Model& model, EngineOptions engine, Shape shape) {
  if (!engine.on_gpu()) return engine;
  const std::vector<DevicePlan> plans = plan_gpus(without_training_heads(model), engine);
  if (plans.empty()) return moved_to_cpu(engine);
  const auto& [candidate, max_batch] =
      plans.front().choices[timed_size_for(shape.width, shape.height)];
  engine.backend = candidate.backend;
  engine.precision = precision_name(candidate.precision);
  engine.cuda_graphs = fmt::to_string(candidate.graphs);
  engine.max_batch = max_batch;
  return engine;
}

int games_to_fill(const EngineOptions& engine, int max_batch) {
  const int64_t wanted = int64_t{2} * max_batch * std::ssize(engine.devices());
  return static_cast<int>(std::min((wanted + engine.threads - 1) / engine.threads, kMostGames));
}

int games_to_fill(const EngineOptions& engine, const Evaluator& evaluator, Shape shape) {
  return engine.on_gpu() ? games_to_fill(engine, evaluator.capabilities(shape).useful_batch) : 0;
}

WarmUp::WarmUp(const EngineOptions& engine)
    : gpus_(engine.on_gpu() ? engine.devices().size() : 0) {}

bool WarmUp::is_due(const Evaluator& evaluator, Shape shape) {
  if (gpus_ == 0) return false;
  return !sizes_left(evaluator, shape).empty();
}

// The largest runs first, so that the graphs of the others fit in the memory that it has taken.
std::vector<int>& WarmUp::sizes_left(const Evaluator& evaluator, Shape shape) {
  const auto [place, is_new] = sizes_left_.try_emplace({shape.width, shape.height});
  const int largest = evaluator.capabilities(shape).useful_batch;
  // A function of Python's has no largest batch.
  for (int rows = 0; is_new && largest != kAnyBatch && rows < largest;)
    place->second.push_back(rows = padded_rows(rows + 1, largest));
  return place->second;
}

void WarmUp::step(Evaluator& evaluator, Shape shape) {
  std::vector<int>& sizes = sizes_left(evaluator, shape);
  const int rows = sizes.back();
  sizes.pop_back();
  const Position empty(shape, Rules(), 7);
  std::vector<Evaluation> results(rows);
  for (const bool with_ownership : {true, false}) {
    // Idle GPUs take batches in turn.
    for (size_t gpu = 0; gpu < gpus_; ++gpu) {
      Batch batch;
      // With a salt of its own, no row is answered by the cache.
      for (Evaluation& result : results)
        evaluator.add(batch, empty, result, with_ownership, mix(++salt_));
      evaluator.submit(batch);
      evaluator.wait(batch);
    }
  }
}

void WarmUp::finish(Evaluator& evaluator, Shape shape) {
  while (is_due(evaluator, shape)) step(evaluator, shape);
}

}  // namespace keima
