// This file is in the program, so it reaches LibTorch only through the library that it loads.

#include <fmt/format.h>

#include "base/error.h"
#include "net/backend/pytorch_package.h"
#include "net/backend/registry.h"
#include "net/backend/torch_library.h"

namespace keima {
namespace {

BackendStatus probe_torch() {
  const TorchAbilities torch = torch_inference().abilities();
  return {torch.version, torch.cuda, torch.cuda_graphs, torch.gpus, torch.gpu_problem};
}

std::vector<Path> torch_libraries(const Path& program_folder) {
  const Path ours = program_folder / "libkeima_torch.so";
  try {
    return {ours, libtorch_of_pytorch(program_folder).value_or(ours)};
  } catch (const Error&) {
    return {ours};  // `load` will say that PyTorch is missing.
  }
}

std::unique_ptr<Backend> make_torch_backend(const Model& model, Precision precision,
                                            const std::string& /*vector_target*/) {
  return torch_inference().make_backend(model, precision);
}

std::unique_ptr<Device> open_torch_gpu(int number) {
  return torch_inference().make_device(fmt::format("cuda:{}", number));
}

const BackendRegistration kTorchBackend(
    {.name = "torch",
     .priority = 10,
     .cpu_precisions = {Precision::fp32, Precision::bf16, Precision::fp16},
     .gpu_precisions = {Precision::fp16, Precision::bf16, Precision::fp32},
     .stand_in_precisions = {Precision::fp32, Precision::bf16, Precision::fp16},
     .uses_libtorch = true,
     .has_graphs = true,
     .load = [] { torch_inference(); },
     .probe = probe_torch,
     .libraries = torch_libraries,
     .make_on_cpu = make_torch_backend,
     .open_gpu = open_torch_gpu,
     .open_stand_in = [] { return torch_inference().make_device("cpu"); }});

}  // namespace
}  // namespace keima
