#include "net/eval/engine_options.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <utility>

#include "base/error.h"
#include "base/os/system.h"
#include "base/random.h"
#include "base/text.h"
#include "net/backend/backend_choice.h"
#include "net/backend/cpu/cpu_backend.h"
#include "net/backend/deferring_device.h"
#include "net/backend/device_queue.h"
#include "net/backend/overflow_retry.h"
#include "net/eval/cached_evaluator.h"
#include "net/eval/network_evaluator.h"

namespace keima {
namespace {

std::unique_ptr<Device> open_gpu_or_stand_in(const BackendFactory& backend,
                                             const std::string& name) {
  if (device_kind(name) == DeviceKind::gpu) return backend.open_gpu(gpu_number(name));
  return std::make_unique<DeferringDevice>(backend.open_stand_in());
}

// A back end has one queue on each GPU, for all networks. The queues are never destroyed, since
// CUDA may be gone by then.
std::vector<std::shared_ptr<DeviceQueue>> queues_of(const EngineOptions& engine) {
  using BackendAndDevice = std::pair<std::string, std::string>;
  static std::mutex mutex;
  static auto& open = *new std::map<BackendAndDevice, std::shared_ptr<DeviceQueue>>;
  const std::scoped_lock lock(mutex);
  std::vector<std::shared_ptr<DeviceQueue>> queues;
  for (const std::string& name : engine.devices()) {
    std::shared_ptr<DeviceQueue>& queue = open[{engine.backend, name}];
    if (!queue) queue = std::make_shared<DeviceQueue>(open_gpu_or_stand_in(engine.factory(), name));
    queues.push_back(queue);
  }
  return queues;
}

std::vector<std::string> with_auto(const auto& names) {
  std::vector<std::string> choices = {"auto"};
  for (const auto& name : names) choices.emplace_back(name);
  return choices;
}

std::string backend_help() {
  const auto first_on = [](DeviceKind kind) -> std::string {
    for (const BackendFactory& backend : registered_backends()) {
      if (backend.runs_on(kind)) return backend.name;
    }
    return "none";
  };
  return fmt::format("What runs and trains networks. auto is {} on a CPU and {} on a GPU",
                     first_on(DeviceKind::cpu), first_on(DeviceKind::gpu));
}

std::string precision_help() {
  std::vector<std::string> defaults;
  for (const BackendFactory& backend : registered_backends()) {
    const auto on = [&](DeviceKind kind) {
      return precision_name(backend.precisions(kind).front());
    };
    const bool on_cpu = backend.runs_on(DeviceKind::cpu);
    if (on_cpu && backend.runs_on(DeviceKind::gpu)) {
      defaults.push_back(fmt::format("for {} {} on a GPU and {} on a CPU", backend.name,
                                     on(DeviceKind::gpu), on(DeviceKind::cpu)));
    } else {
      defaults.push_back(
          fmt::format("{} for {}", on(on_cpu ? DeviceKind::cpu : DeviceKind::gpu), backend.name));
    }
  }
  return fmt::format("Arithmetic for inference. auto is {}", fmt::join(defaults, ", and "));
}

std::string resolve_vector_target(const std::string& wanted) {
  const std::vector<std::string> targets = cpu_vector_targets();
  if (wanted == "auto") return targets.front();
  const auto found = std::ranges::find(targets, lower_case(wanted), lower_case);
  if (found != targets.end()) return *found;
  throw UsageError("engine.vector_target is '{}', but this CPU runs {}", wanted,
                   fmt::join(targets, ", "));
}

// On the same devices if the back end has fp32 there, and otherwise on the CPU.
EngineOptions in_fp32(EngineOptions engine) {
  const auto& offered = engine.factory().precisions(device_kind(engine.device));
  if (std::ranges::count(offered, Precision::fp32) == 0) {
    engine.device = "cpu";
    engine.backend = "native";
  }
  engine.precision = "fp32";
  return engine;
}

}  // namespace

void EngineOptions::declare(Options& options) {
  options.add_text(
      "engine.device", device, "auto, cpu, cuda, cuda:N or a list such as cuda:0,cuda:1",
      is_device_list,
      "Where networks run. auto takes one GPU if there is one. test:N is a stand-in for a GPU");
  options.add_choice("engine.backend", backend, with_auto(backend_names()), backend_help());
  options.add_choice("engine.precision", precision, with_auto(kPrecisionNames), precision_help());
  options.add_text(
      "engine.vector_target", vector_target, "auto or a name such as AVX2",
      [](std::string_view text) {
        return !text.empty() &&
               text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string::npos;
      },
      "The native back end's instruction set");
  options.add("engine.threads", threads, 0, 1024, "Threads to use. 0 is one for each core");
  options.add("engine.max_batch", max_batch, 1, 65'536,
              "The most positions that a GPU evaluates at once");
  options.add("engine.cuda_graphs", cuda_graphs,
              "Replay each batch size's work as a CUDA graph, which speeds up small batches");
  options.add("engine.cache_mb", cache_mb, 0, 1 << 20, "Memory for remembered evaluations");
  options.add("engine.seed", seed, -1, std::numeric_limits<int64_t>::max(),
              "The seed of every random choice. -1 draws a new one");
}

EngineOptions EngineOptions::resolved() const {
  EngineOptions engine = *this;
  engine.vector_target = resolve_vector_target(vector_target);
  const BackendChoice choice = choose_backend({device, backend, precision}, registered_backends(),
                                              nvidia_driver_present(), may_fall_back_to_cpu);
  engine.device = choice.device;
  engine.backend = choice.backend;
  engine.precision = choice.precision;
  if (threads == 0) engine.threads = core_count();
  if (seed < 0) engine.seed = static_cast<int64_t>(fresh_seed() >> 16);
  return engine;
}

std::vector<std::string> EngineOptions::devices() const { return split_devices(device); }

const BackendFactory& EngineOptions::factory() const { return find_backend(backend); }

std::vector<double> busy_seconds(const EngineOptions& engine) {
  std::vector<double> seconds;
  if (!engine.on_gpu()) return seconds;
  for (const auto& queue : queues_of(engine)) seconds.push_back(queue->busy_seconds());
  return seconds;
}

std::unique_ptr<Backend> make_backend(const Model& model, const EngineOptions& engine) {
  const Precision precision = parse_precision(engine.precision);
  if (!engine.on_gpu()) return engine.factory().make_on_cpu(model, precision, engine.vector_target);
  return make_queued_backend(model, queues_of(engine),
                             {precision, engine.max_batch, engine.cuda_graphs});
}

std::unique_ptr<Evaluator> make_evaluator(const Model& model, const EngineOptions& engine) {
  const Model pruned = without_training_heads(model);
  std::unique_ptr<Backend> backend = make_backend(pruned, engine);
  if (engine.on_gpu() || engine.precision == "fp16") {
    backend = with_overflow_retry(std::move(backend), pruned, [engine](const Model& same) {
      return make_backend(same, in_fp32(engine));
    });
  }
  return make_evaluator(pruned, std::move(backend), engine);
}

std::unique_ptr<Evaluator> make_evaluator(const Model& model, std::unique_ptr<Backend> backend,
                                          const EngineOptions& engine) {
  auto network = std::make_unique<NetworkEvaluator>(model, std::move(backend), engine.seed);
  if (engine.cache_mb == 0) return network;
  return std::make_unique<CachedEvaluator>(std::move(network), engine.cache_mb);
}

}  // namespace keima
