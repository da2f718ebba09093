#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "app/commands/commands.h"
#include "app/flags.h"
#include "app/output/console.h"
#include "base/error.h"
#include "base/os/system.h"
#include "base/text.h"
#include "net/backend/cpu/cpu_backend.h"
#include "net/backend/torch_library.h"

namespace keima {
namespace {

void run_devices(const CommandLine& line) {
  TorchAbilities torch;
  std::string torch_text;
  try {
    torch = torch_inference().abilities();
    torch_text = torch.version;
  } catch (const Error& error) {
    torch_text = fmt::format("none: {}", error.what());
  }
  if (line.has("json")) {
    nlohmann::ordered_json json = {
        {"cpu", cpu_name()}, {"cores", core_count()}, {"vector_targets", cpu_vector_targets()},
        {"torch", nullptr},  {"cuda", torch.cuda},    {"cuda_graphs", torch.cuda_graphs},
        {"gpus", torch.gpus}};
    if (!torch.version.empty()) json["torch"] = torch.version;
    return print_json(json);
  }
  const auto row = [](const char* label, const std::string& text) {
    print_line(fmt::format("{:13} {}", label, text));
  };
  const auto compiled = [&](bool is_in) {
    if (torch.version.empty()) return "needs LibTorch";
    return is_in ? "compiled in" : "not compiled in";
  };
  row("CPU", fmt::format("{}, {}", cpu_name(), counted(core_count(), "core")));
  row("Vectors", fmt::to_string(fmt::join(cpu_vector_targets(), ", ")));
  row("LibTorch", torch_text);
  row("CUDA", compiled(torch.cuda));
  row("CUDA graphs", compiled(torch.cuda_graphs));
  row("GPUs", std::to_string(torch.gpus));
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
