#include "net/eval/engine_options.h"

#include <fmt/ranges.h>
#include <spdlog/spdlog.h>

#include <array>
#include <map>
#include <ranges>
#include <set>

#include "base/error.h"
#include "base/os/system.h"
#include "base/random.h"
#include "base/text.h"
#include "net/backend/cpu/cpu_backend.h"
#include "net/backend/deferring_device.h"
#include "net/backend/device_queue.h"
#include "net/backend/torch_library.h"
#include "net/eval/cached_evaluator.h"
#include "net/eval/network_evaluator.h"

namespace keima {
namespace {

// In the order of Precision.
constexpr std::array<std::string_view, 4> kPrecisionNames = {"int16", "bf16", "fp16", "fp32"};

constexpr std::string_view kStandIn = "test:";

std::vector<std::string> split_devices(std::string_view list) {
  std::vector<std::string> names;
  for (const auto name : std::views::split(list, ','))
    names.emplace_back(trim(std::string_view(name.begin(), name.end())));
  return names;
}

// The N of "cuda:N" or "test:N", 0 for "cuda", or -1.
int gpu_number(std::string_view device) {
  if (device == "cuda") return 0;
  if (!device.starts_with("cuda:") && !device.starts_with(kStandIn)) return -1;
  return std::max(parse_number<int>(device.substr(device.find(':') + 1)).value_or(-1), -1);
}

bool is_device_list(std::string_view text) {
  const std::vector<std::string> names = split_devices(text);
  std::set<int> numbers;
  const auto is_new_gpu = [&](const std::string& name) {
    return gpu_number(name) >= 0 && name[0] == text[0] && numbers.insert(gpu_number(name)).second;
  };
  return text == "auto" || text == "cpu" ||
         (!names.empty() && std::ranges::all_of(names, is_new_gpu));
}

// A GPU has one queue for all networks. It is never destroyed, since CUDA may be gone by then.
std::vector<std::shared_ptr<DeviceQueue>> queues_of(const EngineOptions& engine) {
  static std::mutex mutex;
  static auto& open = *new std::map<std::string, std::shared_ptr<DeviceQueue>>;
  const std::scoped_lock lock(mutex);
  std::vector<std::shared_ptr<DeviceQueue>> queues;
  for (const std::string& name : engine.devices()) {
    if (!open[name]) {
      const bool stands_in = name.starts_with(kStandIn);
      std::unique_ptr<Device> device = torch_inference().make_device(stands_in ? "cpu" : name);
      if (stands_in) device = std::make_unique<DeferringDevice>(std::move(device));
      open[name] = std::make_shared<DeviceQueue>(std::move(device));
    }
    queues.push_back(open[name]);
  }
  return queues;
}

// The driver is looked for first, since loading Torch takes a second.
void require_gpu(int number) {
  if (!nvidia_driver_present()) throw Error("no NVIDIA driver or GPU was found");
  const TorchAbilities torch = torch_inference().abilities();
  if (!torch.cuda) {
    throw Error("this LibTorch has no CUDA; set up with KEIMA_CUDA=1, or use a PyTorch that has");
  }
  if (number >= torch.gpus) throw Error("CUDA finds {}", counted(torch.gpus, "GPU"));
}

std::string resolve_device(const EngineOptions& engine) {
  const bool automatic = engine.device == "auto";
  const bool needs_cpu = engine.backend == "native" || engine.precision == "int16";
  if (engine.device == "cpu" || (automatic && (needs_cpu || !nvidia_driver_present())))
    return "cpu";
  if (engine.device.starts_with(kStandIn)) return fmt::to_string(fmt::join(engine.devices(), ","));
  std::vector<std::string> names = split_devices(automatic ? "cuda" : engine.device);
  try {
    for (std::string& name : names) {
      require_gpu(gpu_number(name));
      name = fmt::format("cuda:{}", gpu_number(name));
    }
  } catch (const Error& error) {
    if (!automatic) throw Error("cannot use the device {}: {}", engine.device, error.what());
    spdlog::warn("using the CPU, as the GPU is unusable: {}", error.what());
    return "cpu";
  }
  return fmt::to_string(fmt::join(names, ","));
}

std::string resolve_vector_target(const std::string& wanted) {
  const std::vector<std::string> targets = cpu_vector_targets();
  if (wanted == "auto") return targets.front();
  const auto found = std::ranges::find(targets, lower_case(wanted), lower_case);
  if (found != targets.end()) return *found;
  throw UsageError("engine.vector_target is '{}', but this CPU runs {}", wanted,
                   fmt::join(targets, ", "));
}

}  // namespace

void EngineOptions::declare(Options& options) {
  options.add_text(
      "engine.device", device, "auto, cpu, cuda, cuda:N or a list such as cuda:0,cuda:1",
      is_device_list,
      "Where networks run. auto takes one GPU if there is one. test:N is a stand-in for a GPU");
  options.add_choice("engine.backend", backend, {"auto", "native", "torch"},
                     "What runs and trains networks. auto is native on a CPU and torch on a GPU");
  options.add_choice("engine.precision", precision, {"auto", "int16", "bf16", "fp16", "fp32"},
                     "Arithmetic for inference. auto is int16 for native, and for torch fp16 on "
                     "a GPU and fp32 on a CPU");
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
  engine.device = resolve_device(*this);
  const bool half = precision == "bf16" || precision == "fp16";
  if (backend == "auto") engine.backend = engine.on_gpu() || half ? "torch" : "native";
  const bool native = engine.backend == "native";
  if (native && engine.on_gpu()) throw UsageError("the native back end runs on the CPU only");
  if (native && half) throw UsageError("the native back end has no {}", precision);
  if (!native && precision == "int16") throw UsageError("only the native back end has int16");
  if (precision == "auto" && native) engine.precision = "int16";
  if (precision == "auto" && !native)
    engine.precision = engine.device.starts_with("cuda") ? "fp16" : "fp32";
  engine.vector_target = resolve_vector_target(vector_target);
  if (threads == 0) engine.threads = core_count();
  if (seed < 0) engine.seed = static_cast<int64_t>(fresh_seed() >> 16);
  return engine;
}

std::vector<std::string> EngineOptions::devices() const { return split_devices(device); }

std::string EngineOptions::learner_device() const {
  return device.starts_with(kStandIn) ? "cpu" : devices().front();
}

std::vector<double> busy_seconds(const EngineOptions& engine) {
  std::vector<double> seconds;
  if (!engine.on_gpu()) return seconds;
  for (const auto& queue : queues_of(engine)) seconds.push_back(queue->busy_seconds());
  return seconds;
}

const char* precision_name(Precision precision) {
  return kPrecisionNames[static_cast<int>(precision)].data();
}

std::unique_ptr<Backend> make_backend(const Model& model, const EngineOptions& engine) {
  const auto precision = static_cast<Precision>(
      std::ranges::find(kPrecisionNames, engine.precision) - kPrecisionNames.begin());
  if (engine.backend == "native") return make_cpu_backend(model, precision, engine.vector_target);
  if (!engine.on_gpu()) return torch_inference().make_backend(model, precision);
  return make_queued_backend(model, queues_of(engine),
                             {precision, engine.max_batch, engine.cuda_graphs});
}

std::unique_ptr<Evaluator> make_evaluator(const Model& model, const EngineOptions& engine) {
  return make_evaluator(model, make_backend(model, engine), engine);
}

std::unique_ptr<Evaluator> make_evaluator(const Model& model, std::unique_ptr<Backend> backend,
                                          const EngineOptions& engine) {
  auto network = std::make_unique<NetworkEvaluator>(model, std::move(backend), engine.seed);
  if (engine.cache_mb == 0) return network;
  return std::make_unique<CachedEvaluator>(std::move(network), engine.cache_mb);
}

}  // namespace keima
