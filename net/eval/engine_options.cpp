#include "net/eval/engine_options.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "base/error.h"
#include "base/os/system.h"
#include "base/random.h"
#include "base/text.h"
#include "net/backend/backend_choice.h"
#include "net/backend/cpu/cpu_backend.h"
#include "net/backend/cuda/cards.h"
#include "net/backend/overflow_retry.h"
#include "net/contact/queues.h"
#include "net/eval/cached_evaluator.h"
#include "net/eval/gpu_engine.h"
#include "net/eval/network_evaluator.h"

namespace keima {
namespace {

std::vector<std::string> with_auto(const auto& names) {
  std::vector<std::string> choices = {"auto"};
  for (const auto& name : names) choices.emplace_back(name);
  return choices;
}

// This is how a user, Ray or Slurm gives a job no GPU on a machine that has some.
bool are_gpus_hidden() {
  const char* list = std::getenv("CUDA_VISIBLE_DEVICES");
  if (list == nullptr) return false;
  const std::string_view visible = trim(list);
  return visible.empty() || visible.starts_with('-') || visible == "NoDevFiles";
}

bool has_gpu_driver() {
  if (are_gpus_hidden()) return false;
  if (nvidia_driver_present()) return true;
  // Where nothing has used a card since the machine started, its device files are still missing.
  try {
    return !gpu_cards().empty();
  } catch (const Error&) {
    return false;
  }
}

std::string resolve_vector_target(const std::string& wanted) {
  const std::vector<std::string> targets = cpu_vector_targets();
  if (wanted == "auto") return targets.front();
  const auto found = std::ranges::find(targets, lower_case(wanted), lower_case);
  if (found != targets.end()) return *found;
  throw UsageError("engine.vector_target is '{}', but this CPU runs {}", wanted,
                   fmt::join(targets, ", "));
}

// For positions that overflow. A game may be running, so there is no time for a first contact.
std::unique_ptr<Backend> make_fp32_backend(const Model& model, const EngineOptions& engine) {
  if (engine.on_gpu()) {
    const std::vector<DevicePlan> plans = known_fp32_plans(model, engine);
    if (!plans.empty()) return make_gpu_backend(model, plans);
  }
  return make_backend(model, moved_to_cpu(engine, "fp32"));
}

}  // namespace

void EngineOptions::declare(Options& options) {
  options.add_text(
      "engine.device", device, "auto, cpu, cuda, cuda:N or a list such as cuda:0,cuda:1",
      is_device_list,
      "Where networks run. auto takes one GPU if there is one. test:N is a stand-in for a GPU");
  options.add_choice("engine.backend", backend, with_auto(backend_names()),
                     "What runs networks. auto is native on a CPU, and on a GPU the fastest that "
                     "passes first contact");
  options.add_choice("engine.precision", precision, with_auto(kPrecisionNames),
                     "Arithmetic for inference. On a CPU, auto is int16 for native and fp32 for "
                     "torch. On a GPU it is the fastest that passes first contact");
  options.add_text(
      "engine.vector_target", vector_target, "auto or a name such as AVX2",
      [](std::string_view text) {
        return !text.empty() &&
               text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string::npos;
      },
      "The native back end's instruction set");
  options.add("engine.threads", threads, 0, 1024, "Threads to use. 0 is one for each core");
  options.add("engine.max_batch", max_batch, 0, 65'536,
              "The most positions that a GPU evaluates at once. 0 leaves it to first contact");
  options.add_choice("engine.cuda_graphs", cuda_graphs, {"auto", "false", "true"},
                     "Whether LibTorch replays each batch size's work as a CUDA graph. auto leaves "
                     "it to first contact");
  options.add("engine.cache_mb", cache_mb, 0, 1 << 20, "Memory for remembered evaluations");
  options.add("engine.seed", seed, -1, std::numeric_limits<int64_t>::max(),
              "The seed of every random choice. -1 draws a new one");
}

EngineOptions EngineOptions::resolved() const {
  EngineOptions engine = *this;
  engine.vector_target = resolve_vector_target(vector_target);
  const BackendChoice choice =
      choose_backend({device, backend, precision}, registered_backends(),
                     device != "cpu" && has_gpu_driver(), may_fall_back_to_cpu);
  engine.may_fall_back_to_cpu &= device == "auto";
  engine.device = choice.device;
  engine.backend = choice.backend;
  engine.precision = choice.precision;
  if (threads == 0) engine.threads = core_count();
  if (seed < 0) engine.seed = static_cast<int64_t>(fresh_seed() >> 16);
  return engine;
}

std::vector<std::string> EngineOptions::devices() const { return split_devices(device); }

const BackendFactory& EngineOptions::factory() const {
  for (const BackendFactory& each : registered_backends()) {
    if (backend == "auto" && each.runs_on(device_kind(device))) return each;
  }
  return find_backend(backend);
}

std::vector<double> busy_seconds(const EngineOptions& engine) {
  std::vector<double> seconds;
  if (!engine.on_gpu()) return seconds;
  for (const std::string& device : engine.devices()) seconds.push_back(device_busy_seconds(device));
  return seconds;
}

std::unique_ptr<Backend> make_backend(const Model& model, const EngineOptions& engine) {
  if (engine.on_gpu()) {
    const std::vector<DevicePlan> plans = plan_gpus(model, engine);
    if (!plans.empty()) return make_gpu_backend(model, plans);
  }
  const EngineOptions cpu = engine.on_gpu() ? moved_to_cpu(engine) : engine;
  return cpu.factory().make_on_cpu(model, parse_precision(cpu.precision), cpu.vector_target);
}

std::unique_ptr<Backend> make_guarded_backend(const Model& model, const EngineOptions& engine) {
  std::unique_ptr<Backend> backend = make_backend(model, engine);
  if (!engine.on_gpu() && engine.precision != "fp16") return backend;
  return with_overflow_retry(std::move(backend), model, [engine](const Model& same) {
    return make_fp32_backend(same, engine);
  });
}

std::unique_ptr<Evaluator> make_evaluator(const Model& model, const EngineOptions& engine) {
  const Model pruned = without_training_heads(model);
  return make_evaluator(pruned, make_guarded_backend(pruned, engine), engine);
}

std::unique_ptr<Evaluator> make_evaluator(const Model& model, std::unique_ptr<Backend> backend,
                                          const EngineOptions& engine) {
  auto network = std::make_unique<NetworkEvaluator>(model, std::move(backend), engine.seed);
  if (engine.cache_mb == 0) return network;
  return std::make_unique<CachedEvaluator>(std::move(network), engine.cache_mb);
}

}  // namespace keima
