#include "net/backend/torch/runtime.h"

#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <ATen/detail/CUDAHooksInterface.h>
#include <c10/core/DeviceGuard.h>

#include <charconv>
#include <cstdlib>
#include <mutex>
#include <string_view>

#include "base/error.h"

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace keima {
namespace {

// Torch allocates every activation afresh. By default glibc hands such buffers back to the kernel,
// and the next batch pays a fault for each page.
void keep_freed_memory() {
#ifdef __GLIBC__
  constexpr int kMebibyte = 1 << 20;
  mallopt(M_MMAP_THRESHOLD, 32 * kMebibyte);  // The most that glibc allows.
  mallopt(M_TRIM_THRESHOLD, 1024 * kMebibyte);
  mallopt(M_TOP_PAD, 64 * kMebibyte);  // Keeps the heaps of threads other than the first.
#endif
}

bool cpu_has_bf16() {
#ifdef __x86_64__
  return __builtin_cpu_supports("avx512bf16") != 0;
#else
  return false;
#endif
}

// Every thread shares these, so they are set before any uses a GPU.
void start_cuda() {
  at::Context& context = at::globalContext();
  context.lazyInitDevice(c10::kCUDA);
  // Batches have a few fixed sizes, so trying each algorithm once pays.
  context.setBenchmarkCuDNN(true);
  // Whoever asks for fp32 wants its accuracy, and TF32 has no more than fp16's.
  context.setAllowTF32CuDNN(false);
}

int cuda_index(const std::string& name) {
  constexpr std::string_view kPrefix = "cuda:";
  if (name.starts_with(kPrefix)) {
    int index = 0;
    const char* last = name.data() + name.size();
    const auto [end, error] = std::from_chars(name.data() + kPrefix.size(), last, index);
    if (error == std::errc() && end == last && index >= 0) return index;
  }
  throw UsageError("unknown device '{}'; use cpu or cuda:N", name);
}

[[noreturn]] void throw_out_of_memory(std::string_view where, const char* setting) {
  throw OutOfMemoryError("the {} is out of memory; lower {}", where, setting);
}

[[noreturn]] void throw_torch_failure(std::string_view message, const char* setting) {
  // Only Torch's own GPU allocator has an exception type for this.
  const auto says = [&](const char* words) {
    return message.find(words) != std::string_view::npos;
  };
  if (says("DefaultCPUAllocator")) throw_out_of_memory("machine", setting);
  if (says("out of memory") || says("ALLOC_FAILED") || says("ALLOCATION_FAILED"))
    throw_out_of_memory("GPU", setting);
  throw Error("LibTorch failed: {}", message.substr(0, message.find('\n')));
}

}  // namespace

bool cuda_compiled_in() { return at::detail::getCUDAHooks().hasCUDART(); }

int cuda_device_count() { return at::detail::getCUDAHooks().deviceCount(); }

c10::Device open_device(const std::string& name) {
  if (name == "cpu") {
    keep_freed_memory();
    return c10::kCPU;
  }
  const int index = cuda_index(name);
  if (!cuda_compiled_in()) throw Error("cannot use {}: this LibTorch was built without CUDA", name);
  if (index >= cuda_device_count()) {
    throw Error("cannot use {}: the number of GPUs is {}", name, cuda_device_count());
  }
  static std::once_flag started;
  std::call_once(started, start_cuda);
  return {c10::kCUDA, static_cast<c10::DeviceIndex>(index)};
}

bool has_native_bf16(c10::Device device) {
  if (device.is_cpu()) return cpu_has_bf16();
  const c10::DeviceGuard current(device);
  return at::detail::getCUDAHooks().supportsBFloat16ConvolutionWithCuDNNv8();
}

void use_threads(int count) {
  thread_local int current = 0;
  if (count == current) return;
  // A thread's first query resets its count to whatever any thread set last, so get that done.
  at::get_num_threads();
  at::set_num_threads(count);
  current = count;
}

void rethrow_as_error(const char* memory_setting) {
  try {
    throw;
  } catch (const Error&) {
    throw;
  } catch (const c10::OutOfMemoryError&) {
    throw_out_of_memory("GPU", memory_setting);
  } catch (const std::bad_alloc&) {
    throw_out_of_memory("machine", memory_setting);
  } catch (const c10::Error& error) {
    throw_torch_failure(error.what_without_backtrace(), memory_setting);
  } catch (const std::exception& error) {
    throw_torch_failure(error.what(), memory_setting);
  }
}

}  // namespace keima
