#pragma once

#include <c10/core/Device.h>

#include <string>

namespace keima {

bool cuda_compiled_in();
// Why CUDA cannot start, or "" if it has.
const std::string& cuda_problem();
int cuda_device_count();

// Throws unless `name` is "cpu", or "cuda:N" for a GPU that is present and that runs Torch's
// kernels. The caller holds a GpuLock.
c10::Device open_device(const std::string& name);

// Whether the hardware computes in bf16. Emulating it is slower than fp32.
bool has_native_bf16(c10::Device device);

// How many cores Torch's calls on this thread may use. Other threads keep their own counts.
void use_threads(int count);

// Rethrows the exception being handled as an Error of one line. If memory ran out, it names the
// setting to lower.
[[noreturn]] void rethrow_as_error(const char* memory_setting);

// Torch's exceptions must not leave the library: the program does not know their types, and their
// messages hold a stack trace.
template <typename Work>
auto translating_errors(const Work& work, const char* memory_setting = "selfplay.batch_size") {
  try {
    return work();
  } catch (...) {
    rethrow_as_error(memory_setting);
  }
}

}  // namespace keima
