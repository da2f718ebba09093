#include "net/backend/torch_library.h"

#include "base/build_info.h"
#include "base/error.h"
#include "base/os/system.h"
#include "net/backend/pytorch_package.h"

namespace keima {
namespace {

// Gives null if the library is from another build.
using ServiceFactory = const void* (*)(const char* build_id, const char* name);

std::filesystem::path library_path() {
  return executable_path().parent_path() / "libkeima_torch.so";
}

ServiceFactory load_factory() {
  // OpenMP's threads spin for 200 ms after a step, which takes the cores from self-play.
  set_default_environment("KMP_BLOCKTIME", "5");
  if (!std::filesystem::exists(library_path())) {
    throw Error(
        "this needs LibTorch, and this Keima was built without it: there is no {}. Use a "
        "build with KEIMA_TORCH=ON, such as the usual Python package with its extra, keima[train]",
        library_path().string());
  }
  const std::optional<Path> libtorch = libtorch_of_pytorch(library_path().parent_path());
  try {
    if (libtorch) load_library(*libtorch);
    return reinterpret_cast<ServiceFactory>(load_function(library_path(), "keima_torch_service"));
  } catch (const Error& error) {
    throw Error("this needs LibTorch, which could not be loaded: {}", error.what());
  }
}

}  // namespace

const void* torch_service(const char* name) {
  static const ServiceFactory factory = load_factory();
  const void* service = factory(build_id(), name);
  if (service == nullptr) {
    throw Error("{} is from another build of Keima; build both again", library_path().string());
  }
  return service;
}

}  // namespace keima
