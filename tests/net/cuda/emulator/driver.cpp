// The driver's API, defined against NVIDIA's own header. A stream does its work as late as it may,
// so a missing wait between streams gives NaN.

#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC visibility pop
#include <elf.h>

#include <bit>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <deque>
#include <list>
#include <mutex>
#include <optional>

#include "tests/net/cuda/emulator/controls.h"
#include "tests/net/cuda/emulator/entry_points.h"
#include "tests/net/cuda/emulator/grid.h"

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
using namespace keima::emulator;
using Clock = std::chrono::steady_clock;

struct CUctx_st {
  int references = 0;
  std::string fault;  // It spoils the context, as on a card.
};

struct CUstream_st {
  std::deque<std::function<void()>> work;
  int64_t done = 0;

  int64_t end() const { return done + std::ssize(work); }
  void run_to(int64_t position) {
    for (; done < position; ++done, work.pop_front()) work.front()();
  }
};

struct CUevent_st {
  bool is_timed = true;
  CUstream stream = nullptr;
  int64_t position = 0;
  Clock::time_point time = {};
};

struct CUfunc_st {
  EntryPoint entry_point;
  int shared_limit = 48 << 10;
};

struct CUmod_st {
  std::string image;
  std::map<std::string, CUfunc_st> functions = {};
};

namespace {

std::mutex driver_mutex;
CUctx_st primary;
thread_local int pushed_contexts = 0;
Heap card_memory;
Heap pinned_memory;
std::list<CUstream_st> all_streams;  // Events may outlive theirs, so none is removed.

CUresult valid_if(bool is_valid) { return is_valid ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE; }

template <typename Call>
CUresult in_context(const Call& call) {
  const std::scoped_lock lock(driver_mutex);
  if (pushed_contexts == 0 || primary.references == 0) return CUDA_ERROR_INVALID_CONTEXT;
  CUresult result = CUDA_SUCCESS;
  if constexpr (std::is_void_v<decltype(call())>) {
    call();
  } else {
    result = call();
  }
  return primary.fault.empty() ? result : CUDA_ERROR_LAUNCH_FAILED;
}

CUresult free_in(Heap& heap, const void* memory) {
  return in_context([&] {
    for (CUstream_st& stream : all_streams) stream.run_to(stream.end());
    ++emulator_controls().pauses;
    return valid_if(heap.free(memory));
  });
}

// Gives nothing if the image is machine code for another card.
std::optional<std::string> whole_image(const char* image) {
  if (std::memcmp(image, ELFMAG, SELFMAG) != 0) return image;
  Elf64_Ehdr header;
  std::memcpy(&header, image, sizeof(header));
  const int capability = header.e_flags >> (header.e_ident[EI_ABIVERSION] >= 8 ? 8 : 0) & 0xFF;
  const int card = emulator_controls().capability;
  if (capability / 10 != card / 10 || capability > card) return std::nullopt;
  return std::string(image, header.e_shoff);
}

}  // namespace

Controls& emulator_controls() {
  static Controls controls;
  return controls;
}

CUresult cuInit(unsigned flags) { return valid_if(flags == 0); }
CUresult cuDriverGetVersion(int* version) { return *version = CUDA_VERSION, CUDA_SUCCESS; }
CUresult cuDeviceGetCount(int* count) { return *count = 1, CUDA_SUCCESS; }

CUresult cuGetErrorString(CUresult error, const char** words) {
  *words = error == CUDA_ERROR_LAUNCH_FAILED ? primary.fault.c_str() : "the emulator refused it";
  return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice* device, int number) {
  *device = number;
  return number == 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDeviceGetName(char* name, int size, CUdevice device) {
  std::snprintf(name, size, "Emulated GPU");
  return valid_if(device == 0);
}

CUresult cuDeviceTotalMem(size_t* bytes, CUdevice device) {
  *bytes = emulator_controls().memory_bytes;
  return valid_if(device == 0);
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  const Controls& card = emulator_controls();
  const std::map<CUdevice_attribute, int> values = {
      {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, card.multiprocessors},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, card.capability / 10},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, card.capability % 10},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, card.shared_bytes}};
  if (device != 0 || !values.contains(attribute)) return CUDA_ERROR_INVALID_VALUE;
  *value = values.at(attribute);
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  const std::scoped_lock lock(driver_mutex);
  if (primary.references++ == 0) primary.fault.clear();
  *context = &primary;
  return valid_if(device == 0);
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
  const std::scoped_lock lock(driver_mutex);
  return valid_if(device == 0 && primary.references-- > 0);
}

CUresult cuCtxPushCurrent(CUcontext context) {
  if (context == &primary) ++pushed_contexts;
  return valid_if(context == &primary);
}

CUresult cuCtxPopCurrent(CUcontext* context) {
  *context = &primary;
  return valid_if(pushed_contexts-- > 0);
}

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  return in_context([&] {
    const std::optional<std::string> whole = whole_image(static_cast<const char*>(image));
    if (!whole) return CUDA_ERROR_NO_BINARY_FOR_GPU;
    *module = new CUmod_st{*whole};
    return CUDA_SUCCESS;
  });
}

CUresult cuModuleUnload(CUmodule module) {
  return in_context([&] { delete module; });
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  return in_context([&] {
    if (module->image.find(name) == std::string::npos) return CUDA_ERROR_NOT_FOUND;
    *function = &module->functions.try_emplace(name, entry_points().at(name)).first->second;
    return CUDA_SUCCESS;
  });
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
  return in_context([&] {
    function->shared_limit = value;
    return valid_if(attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES &&
                    value <= emulator_controls().shared_bytes);
  });
}

CUresult cuLaunchKernel(CUfunction function, unsigned blocks, unsigned grid_y, unsigned grid_z,
                        unsigned threads, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void** arguments, void** extra) {
  return in_context([&] {
    if (blocks == 0 || threads != keima::cuda::kThreads ||
        grid_y * grid_z * block_y * block_z != 1 || shared_bytes > function->shared_limit ||
        extra != nullptr) {
      return CUDA_ERROR_INVALID_VALUE;
    }
    ++emulator_controls().launches;
    const auto work = [blocks, shared_bytes, kernel = function->entry_point(arguments)] {
      if (!primary.fault.empty()) return;
      const int bytes = static_cast<int>(shared_bytes) - emulator_controls().missing_shared_bytes;
      the_grid.heap = &card_memory;
      primary.fault = the_grid.run(kernel, blocks, std::max(bytes, 0));
    };
    // LibTorch's operators share the default stream, and on the CPU those run at once.
    if (stream == nullptr) work();
    if (stream != nullptr) stream->work.emplace_back(work);
    return CUDA_SUCCESS;
  });
}

CUresult cuMemAlloc(CUdeviceptr* address, size_t bytes) {
  return in_context([&] {
    if (card_memory.used_bytes() + bytes > emulator_controls().memory_bytes)
      return CUDA_ERROR_OUT_OF_MEMORY;
    ++emulator_controls().allocations;
    *address = std::bit_cast<CUdeviceptr>(card_memory.allocate(bytes));
    return valid_if(bytes > 0);
  });
}

CUresult cuMemAllocHost(void** memory, size_t bytes) {
  return in_context([&] { *memory = pinned_memory.allocate(bytes); });
}

CUresult cuMemFree(CUdeviceptr address) {
  return free_in(card_memory, std::bit_cast<void*>(address));
}
CUresult cuMemFreeHost(void* memory) { return free_in(pinned_memory, memory); }

CUresult cuMemcpyHtoDAsync(CUdeviceptr address, const void* from, size_t bytes, CUstream stream) {
  return in_context([&] {
    void* to = std::bit_cast<void*>(address);
    if (!card_memory.holds(to, bytes)) return CUDA_ERROR_INVALID_VALUE;
    stream->work.emplace_back([=] { std::memcpy(to, from, bytes); });
    return CUDA_SUCCESS;
  });
}

CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr address, size_t bytes, CUstream stream) {
  return in_context([&] {
    const void* from = std::bit_cast<void*>(address);
    if (!card_memory.holds(from, bytes)) return CUDA_ERROR_INVALID_VALUE;
    stream->work.emplace_back([=] { std::memcpy(to, from, bytes); });
    return CUDA_SUCCESS;
  });
}

CUresult cuStreamCreate(CUstream* stream, unsigned flags) {
  return in_context([&] {
    *stream = &all_streams.emplace_back();
    // Any other stream would wait for the learner.
    return valid_if(flags == CU_STREAM_NON_BLOCKING);
  });
}

CUresult cuStreamSynchronize(CUstream stream) {
  return in_context([&] { stream->run_to(stream->end()); });
}

CUresult cuStreamDestroy(CUstream stream) { return cuStreamSynchronize(stream); }

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
  return in_context([&] {
    if (event->stream != nullptr)
      stream->work.emplace_back([then = *event] { then.stream->run_to(then.position); });
    return valid_if(flags == 0);
  });
}

CUresult cuEventCreate(CUevent* event, unsigned flags) {
  return in_context([&] {
    *event = new CUevent_st{(flags & CU_EVENT_DISABLE_TIMING) == 0};
    return valid_if((flags & ~(CU_EVENT_DISABLE_TIMING | CU_EVENT_BLOCKING_SYNC)) == 0);
  });
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
  return in_context([&] {
    stream->work.emplace_back([event] { event->time = Clock::now(); });
    event->stream = stream;
    event->position = stream->end();
  });
}

CUresult cuEventSynchronize(CUevent event) {
  return in_context([&] {
    if (event->stream != nullptr) event->stream->run_to(event->position);
  });
}

CUresult cuEventDestroy(CUevent event) {
  const CUresult result = cuEventSynchronize(event);
  delete event;
  return result;
}

// Later headers rename this, and drivers keep both names.
#undef cuEventElapsedTime
extern "C"
    __attribute__((visibility("default"))) CUresult cuEventElapsedTime(float* milliseconds,
                                                                       CUevent start, CUevent end) {
  return in_context([&] {
    for (CUevent event : {start, end}) {
      if (!event->is_timed || event->stream == nullptr) return CUDA_ERROR_INVALID_HANDLE;
      if (event->stream->done < event->position) return CUDA_ERROR_NOT_READY;
    }
    *milliseconds = std::chrono::duration<float, std::milli>(end->time - start->time).count();
    return CUDA_SUCCESS;
  });
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
