#include "net/backend/cuda/module.h"

#include <array>
#include <string>

#include "base/embedded_file.h"
#include "base/error.h"

KEIMA_EMBED_FILE(kernels_for_sm_80, KEIMA_KERNELS "/sm_80")
KEIMA_EMBED_FILE(kernels_for_sm_90, KEIMA_KERNELS "/sm_90")
KEIMA_EMBED_FILE(kernels_for_sm_120, KEIMA_KERNELS "/sm_120")
KEIMA_EMBED_FILE(kernels_as_ptx, KEIMA_KERNELS "/compute_80")

namespace keima::cuda {
namespace {

// Machine code runs on any card of its major version. For the others the driver compiles the PTX.
// The copy is aligned, which the embedded bytes are not.
std::string image_for(const Context& context) {
  const int major = context.attribute(kMajorAttribute);
  if (major < 8) throw Error("Keima's own kernels need Ampere or a later GPU");
  if (major == 8) return std::string(kernels_for_sm_80());
  if (major == 9) return std::string(kernels_for_sm_90());
  return std::string(major == 12 ? kernels_for_sm_120() : kernels_as_ptx());
}

void start(Handle function, Launch launch, Handle stream, auto... arguments) {
  std::array<void*, sizeof...(arguments)> pointers = {static_cast<void*>(&arguments)...};
  driver().launch(function, launch.blocks, 1, 1, kThreads, 1, 1, launch.shared_bytes, stream,
                  pointers.data(), nullptr);
}

}  // namespace

Module::Module(const Context& context)
    : limits_{context.attribute(kMultiprocessorsAttribute),
              context.attribute(kSharedBytesAttribute)},
      module_(make_module(context, image_for(context).c_str())),
      network_(function("keima_network")),
      convolution_(function("keima_convolution")),
      small_step_(function("keima_small_step")) {
  for (Handle kernel : {network_, convolution_})
    driver().set_function_attribute(kernel, kFunctionSharedBytesAttribute, limits_.shared_bytes);
}

Handle Module::function(const char* name) const {
  Handle found = nullptr;
  driver().module_function(&found, module_.get(), name);
  return found;
}

void Module::launch(const Schedule& schedule, Batch batch, Handle stream) const {
  if (schedule.is_one_kernel()) return start(network_, schedule.launches[0], stream, batch);
  for (size_t i = 0; i < schedule.steps.size(); ++i) {
    const Step& step = schedule.steps[i];
    start(step.operation == Operation::convolution ? convolution_ : small_step_,
          schedule.launches[i], stream, batch, step);
  }
}

void Module::launch_named(const char* kernel, Launch launch, void* argument) const {
  driver().launch(function(kernel), launch.blocks, 1, 1, kThreads, 1, 1, launch.shared_bytes,
                  nullptr, &argument, nullptr);
}

void Module::launch_self_test(Memory tiles, Memory results, Handle stream) const {
  start(function("keima_self_test"), {1, 2 * kTestTileBytes}, stream, tiles, results);
}

}  // namespace keima::cuda
