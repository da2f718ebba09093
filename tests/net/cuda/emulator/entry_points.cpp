#include "tests/net/cuda/emulator/entry_points.h"

#include <cstring>
#include <tuple>

#include "net/backend/cuda/kernels/kernels.h"

namespace keima::emulator {
namespace {

template <typename... Parameters>
EntryPoint entry_point(void (*kernel)(Parameters...)) {
  return [kernel](void** arguments) {
    std::tuple<Parameters...> values;
    const auto copy = [&](auto& value) {
      std::memcpy(static_cast<void*>(&value), *arguments++, sizeof(value));
    };
    std::apply([&](auto&... each) { (copy(each), ...); }, values);
    return [kernel, values] { std::apply(kernel, values); };
  };
}

}  // namespace

const std::map<std::string, EntryPoint>& entry_points() {
  static const std::map<std::string, EntryPoint> all = {
      {"keima_network", entry_point(cuda::keima_network)},
      {"keima_convolution", entry_point(cuda::keima_convolution)},
      {"keima_small_step", entry_point(cuda::keima_small_step)},
      {"keima_self_test", entry_point(cuda::keima_self_test)}};
  return all;
}

}  // namespace keima::emulator
