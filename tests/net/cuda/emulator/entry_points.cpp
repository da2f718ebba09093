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
      {"keima_self_test", entry_point(cuda::keima_self_test)},
      {"keima_norm_sums", entry_point(cuda::keima_norm_sums)},
      {"keima_norm_statistics", entry_point(cuda::keima_norm_statistics)},
      {"keima_norm_output", entry_point(cuda::keima_norm_output)},
      {"keima_norm_gradient_sums", entry_point(cuda::keima_norm_gradient_sums)},
      {"keima_norm_parameter_gradients", entry_point(cuda::keima_norm_parameter_gradients)},
      {"keima_norm_input_gradient", entry_point(cuda::keima_norm_input_gradient)},
      {"keima_pool", entry_point(cuda::keima_pool)},
      {"keima_pool_gradient", entry_point(cuda::keima_pool_gradient)}};
  return all;
}

}  // namespace keima::emulator
