#include "net/backend/torch/runtime.h"

#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <ATen/detail/CUDAHooksInterface.h>
#include <ATen/ops/ones.h>
#include <c10/core/DeviceGuard.h>

#include <charconv>
#include <cstdlib>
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
  // Only Torch's own GPU allocator has an exception type of its own.
  const auto says = [&](const char* words) {
    return message.find(words) != std::string_view::npos;
  };
  if (says("DefaultCPUAllocator")) throw_out_of_memory("machine", setting);
  if (says("out of memory") || says("ALLOC_FAILED") || says("ALLOCATION_FAILED"))
    throw_out_of_memory("GPU", setting);
  // Torch passes over each of cuDNN's engines that fails, such as for want of a workspace.
  if (says("unable to find an engine")) {
    throw OutOfMemoryError(
        "cuDNN found no engine for a layer, most likely as the GPU is out of memory; lower {}",
        setting);
  }
  if (says("no kernel image")) {
    throw Error(
        "this LibTorch has no kernels for this kind of GPU; use a PyTorch that was built for it, "
        "such as one for CUDA 12.6 on a card older than Turing");
  }
  if (says("driver on your system is too old") || says("driver version is insufficient")) {
    throw Error(
        "the NVIDIA driver is too old for this LibTorch; update the driver, or use a PyTorch for "
        "the version of CUDA that nvidia-smi shows");
  }
  if (says("Found no NVIDIA driver")) throw Error("there is no NVIDIA driver");
  if (says("No CUDA GPUs are available")) throw Error("CUDA finds 0 GPUs");
  throw Error("LibTorch failed: {}", message.substr(0, message.find('\n')));
}

}  // namespace

bool cuda_compiled_in() { return at::detail::getCUDAHooks().hasCUDART(); }

const std::string& cuda_problem() {
  static const std::string problem = []() -> std::string {
    if (!cuda_compiled_in())
      return "this LibTorch has no CUDA; set up with KEIMA_CUDA=1, or use a PyTorch that has";
    try {
      // Counting the GPUs would give 0, and keep the cause to itself.
      translating_errors(start_cuda);
      return "";
    } catch (const Error& error) {
      return error.what();
    }
  }();
  return problem;
}

int cuda_device_count() { return at::detail::getCUDAHooks().deviceCount(); }

c10::Device open_device(const std::string& name) {
  if (name == "cpu") {
    keep_freed_memory();
    return c10::kCPU;
  }
  const int index = cuda_index(name);
  if (!cuda_problem().empty()) throw Error("cannot use {}: {}", name, cuda_problem());
  if (index >= cuda_device_count()) {
    throw Error("cannot use {}: the number of GPUs is {}", name, cuda_device_count());
  }
  const c10::Device device(c10::kCUDA, static_cast<c10::DeviceIndex>(index));
  try {
    // Only a launch shows whether this LibTorch was built for the card.
    translating_errors([&] { at::ones({1}, device).item(); }, "what other programs use of it");
  } catch (const Error& error) {
    throw Error("cannot use {}: {}", name, error.what());
  }
  return device;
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
