#include "net/backend/cuda/driver.h"

#include "base/error.h"
#include "base/os/system.h"

namespace keima::cuda {

void* driver_function(const char* name) {
  try {
    return load_function("libcuda.so.1", name);
  } catch (const Error& error) {
    throw Error("no NVIDIA driver could be loaded: {}", error.what());
  }
}

void throw_driver_error(const char* name, int status) {
  constexpr int kOutOfMemory = 2;
  if (status == kOutOfMemory)
    throw OutOfMemoryError("the GPU is out of memory; lower engine.max_batch");
  const auto describe =
      reinterpret_cast<int (*)(int, const char**)>(driver_function("cuGetErrorString"));
  const char* words = nullptr;
  describe(status, &words);
  throw Error("NVIDIA's driver failed in {}: {} (error {})", name,
              words == nullptr ? "an unknown fault" : words, status);
}

const Driver& driver() {
  static const Driver started = [] {
    const Driver loaded;
    loaded.init(0);
    return loaded;
  }();
  return started;
}

int device_numbered(int number) {
  int device = 0;
  driver().device(&device, number);
  return device;
}

int device_attribute(int device, int attribute) {
  int value = 0;
  driver().device_attribute(&value, attribute, device);
  return value;
}

}  // namespace keima::cuda
