#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <optional>

#include "app/commands/commands.h"
#include "app/flags.h"
#include "app/output/console.h"
#include "base/error.h"
#include "base/os/system.h"
#include "base/text.h"
#include "net/backend/cpu/cpu_backend.h"
#include "net/backend/cuda/cards.h"
#include "net/backend/registry.h"

namespace keima {
namespace {

// What the back ends find, taken together.
struct Survey {
  std::vector<std::string> descriptions;  // One for each back end.
  std::optional<std::string> torch_version;
  bool has_cuda = false;
  bool has_cuda_graphs = false;
  int gpus = 0;
  std::vector<GpuCard> cards;
};

std::string describe_backend(const BackendFactory& backend, const BackendStatus& status) {
  const auto precisions = [&](DeviceKind kind) {
    std::vector<std::string> names;
    for (const Precision precision : backend.precisions(kind))
      names.push_back(precision_name(precision));
    return fmt::to_string(fmt::join(names, ", "));
  };
  std::vector<std::string> parts;
  if (backend.runs_on(DeviceKind::cpu))
    parts.push_back(fmt::format("{} on the CPU", precisions(DeviceKind::cpu)));
  if (status.gpus > 0) {
    parts.push_back(
        fmt::format("{} on {}", precisions(DeviceKind::gpu), counted(status.gpus, "GPU")));
  } else if (backend.runs_on(DeviceKind::gpu)) {
    parts.push_back(status.gpu_problem.empty() ? "no GPU" : "no GPU, as " + status.gpu_problem);
  }
  return fmt::format("{}: {}", backend.name, fmt::join(parts, "; "));
}

Survey survey_backends() {
  Survey survey;
  for (const BackendFactory& backend : registered_backends()) {
    try {
      backend.load();
      const BackendStatus status = backend.probe();
      survey.descriptions.push_back(describe_backend(backend, status));
      if (backend.uses_libtorch) survey.torch_version = status.version;
      survey.has_cuda |= status.has_cuda;
      survey.has_cuda_graphs |= status.has_cuda_graphs;
      survey.gpus = std::max(survey.gpus, status.gpus);
    } catch (const Error& error) {
      survey.descriptions.push_back(fmt::format("{}: unavailable: {}", backend.name, error.what()));
    }
  }
  if (survey.gpus > 0) survey.cards = gpu_cards();
  return survey;
}

void run_devices(const CommandLine& line) {
  const Survey survey = survey_backends();
  if (line.has("json")) {
    nlohmann::ordered_json json = {{"cpu", cpu_name()},
                                   {"cores", core_count()},
                                   {"vector_targets", cpu_vector_targets()},
                                   {"torch", nullptr},
                                   {"cuda", survey.has_cuda},
                                   {"cuda_graphs", survey.has_cuda_graphs},
                                   {"gpus", survey.gpus},
                                   {"backends", backend_names()}};
    json["cards"] = nlohmann::ordered_json::array();
    for (const GpuCard& card : survey.cards) {
      json["cards"].push_back({{"name", card.name},
                               {"capability", card.capability},
                               {"memory_bytes", card.memory_bytes},
                               {"driver", card.driver}});
    }
    if (survey.torch_version) json["torch"] = *survey.torch_version;
    return print_json(json);
  }
  const auto row = [](const char* label, const std::string& text) {
    print_line(fmt::format("{:13} {}", label, text));
  };
  const auto compiled = [&](bool is_in) -> const char* {
    if (is_in) return "compiled into LibTorch";
    return survey.torch_version ? "not compiled into LibTorch" : "needs LibTorch";
  };
  row("CPU", fmt::format("{}, {}", cpu_name(), counted(core_count(), "core")));
  row("Vectors", fmt::to_string(fmt::join(cpu_vector_targets(), ", ")));
  row("LibTorch", survey.torch_version.value_or("none"));
  row("CUDA", compiled(survey.has_cuda));
  row("CUDA graphs", compiled(survey.has_cuda_graphs));
  row("GPUs", std::to_string(survey.gpus));
  for (size_t number = 0; number < survey.cards.size(); ++number) {
    const GpuCard& card = survey.cards[number];
    row(fmt::format("cuda:{}", number).c_str(),
        fmt::format("{}, {} MB, compute capability {}.{}, driver {}", card.name,
                    card.memory_bytes >> 20, card.capability / 10, card.capability % 10,
                    card.driver));
  }
  for (const std::string& description : survey.descriptions) row("Back end", description);
}

}  // namespace

Command devices_command() {
  return {"devices",
          "",
          "Show what this machine and this build can run networks on",
          "It says whether CUDA is compiled in even where there is no GPU.\n\n  keima devices\n",
          {json_flag()},
          run_devices};
}

}  // namespace keima
