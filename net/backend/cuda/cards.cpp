#include "net/backend/cuda/cards.h"

#include <fmt/format.h>

#include <array>
#include <fstream>

#include "net/backend/cuda/driver.h"

namespace keima {
namespace {

std::string driver_version() {
  int cuda_version = 0;
  cuda::driver().version(&cuda_version);
  // The driver's API names only its version of CUDA. Some containers hide the kernel's module.
  std::string release;
  if (std::ifstream("/sys/module/nvidia/version") >> release) release += ", ";
  return fmt::format("{}CUDA {}.{}", release, cuda_version / 1000, cuda_version % 1000 / 10);
}

GpuCard card_numbered(int number) {
  const int device = cuda::device_numbered(number);
  std::array<char, 256> name{};
  cuda::driver().device_name(name.data(), name.size() - 1, device);
  size_t memory = 0;
  cuda::driver().device_memory(&memory, device);
  const int capability = 10 * cuda::device_attribute(device, cuda::kMajorAttribute) +
                         cuda::device_attribute(device, cuda::kMinorAttribute);
  return {name.data(), driver_version(), capability, static_cast<int64_t>(memory)};
}

}  // namespace

std::vector<GpuCard> gpu_cards() {
  int count = 0;
  cuda::driver().device_count(&count);
  std::vector<GpuCard> cards;
  cards.reserve(count);
  for (int number = 0; number < count; ++number) cards.push_back(card_numbered(number));
  return cards;
}

}  // namespace keima
