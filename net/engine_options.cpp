#include "net/engine_options.h"

#include <fmt/ranges.h>
#include <spdlog/spdlog.h>

#include <array>

#include "base/error.h"
#include "base/random.h"
#include "base/system.h"
#include "base/text.h"
#include "net/cached_evaluator.h"
#include "net/cpu/cpu_backend.h"
#include "net/network_evaluator.h"
#include "net/torch_library.h"

namespace keima {
namespace {

// In the order of Precision.
constexpr std::array<std::string_view, 4> kPrecisionNames = {"int16", "bf16", "fp16", "fp32"};

// The N of "cuda:N", 0 for "cuda", or -1.
int gpu_number(std::string_view device) {
  if (device == "cuda") return 0;
  return device.starts_with("cuda:") ? parse_number<int>(device.substr(5)).value_or(-1) : -1;
}

// The driver is looked for first, since loading Torch takes a second.
void require_gpu(int number) {
  if (!nvidia_driver_present()) throw Error("no NVIDIA driver or GPU was found");
  if (!torch_inference().cuda_compiled_in()) {
    throw Error("this build's LibTorch has no CUDA; set up again with KEIMA_CUDA=1");
  }
  const int count = torch_inference().cuda_device_count();
  if (number >= count) throw Error("CUDA finds {} GPUs", count);
}

std::string resolve_device(const EngineOptions& engine) {
  const bool automatic = engine.device == "auto";
  const bool needs_cpu = engine.backend == "native" || engine.precision == "int16";
  if (engine.device == "cpu" || (automatic && (needs_cpu || !nvidia_driver_present())))
    return "cpu";
  const int number = automatic ? 0 : gpu_number(engine.device);
  try {
    require_gpu(number);
  } catch (const Error& error) {
    if (!automatic) throw Error("cannot use the device {}: {}", engine.device, error.what());
    spdlog::warn("using the CPU, as the GPU is unusable: {}", error.what());
    return "cpu";
  }
  return fmt::format("cuda:{}", number);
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
      "engine.device", device, "auto, cpu, cuda or cuda:N",
      [](std::string_view text) {
        return text == "auto" || text == "cpu" || gpu_number(text) >= 0;
      },
      "Where networks run. auto takes a GPU if there is one");
  options.add_choice("engine.backend", backend, {"auto", "native", "torch"},
                     "What runs networks. auto is native on a CPU and torch on a GPU");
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
  if (precision == "auto" && !native) engine.precision = engine.on_gpu() ? "fp16" : "fp32";
  engine.vector_target = resolve_vector_target(vector_target);
  if (threads == 0) engine.threads = core_count();
  if (seed < 0) engine.seed = static_cast<int64_t>(fresh_seed() >> 16);
  return engine;
}

const char* precision_name(Precision precision) {
  return kPrecisionNames[static_cast<int>(precision)].data();
}

std::unique_ptr<Backend> make_backend(const Model& model, const EngineOptions& engine) {
  const auto precision = static_cast<Precision>(
      std::ranges::find(kPrecisionNames, engine.precision) - kPrecisionNames.begin());
  if (engine.backend == "native") return make_cpu_backend(model, precision, engine.vector_target);
  return torch_inference().make_backend(model, engine.device, precision);
}

std::unique_ptr<Evaluator> make_evaluator(const Model& model, const EngineOptions& engine) {
  auto network =
      std::make_unique<NetworkEvaluator>(model, make_backend(model, engine), engine.seed);
  if (engine.cache_mb == 0) return network;
  return std::make_unique<CachedEvaluator>(std::move(network), engine.cache_mb);
}

}  // namespace keima
