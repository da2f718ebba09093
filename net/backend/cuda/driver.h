#pragma once

#include <cstddef>
#include <cstdint>

// The few functions of NVIDIA's driver that Keima calls. They are declared here, so that a build
// needs no toolkit. The tests' emulated driver defines them against NVIDIA's own header.
namespace keima::cuda {

using Handle = void*;  // A context, module, function, stream or event.
using Address = uint64_t;

constexpr int kMultiprocessorsAttribute = 16;
constexpr int kMajorAttribute = 75;
constexpr int kMinorAttribute = 76;
constexpr int kSharedBytesAttribute = 97;  // The most that a block may ask for.
constexpr int kFunctionSharedBytesAttribute = 8;

constexpr unsigned kNonBlockingStream = 1;  // It does not wait for the default stream.
constexpr unsigned kSleepingEvent = 1;      // Waiting for it does not spin a core.
constexpr unsigned kUntimedEvent = 2;

void* driver_function(const char* name);
// Throws an OutOfMemoryError or an Error, with the driver's own words.
[[noreturn]] void throw_driver_error(const char* name, int status);

template <typename... Arguments>
class DriverCall {
 public:
  explicit DriverCall(const char* name)
      : name_(name), function_(reinterpret_cast<int (*)(Arguments...)>(driver_function(name))) {}

  void operator()(Arguments... arguments) const {
    if (const int status = function_(arguments...); status != 0) throw_driver_error(name_, status);
  }
  // For destructors. After a fault on the card, every call fails.
  void ignoring_errors(Arguments... arguments) const noexcept { function_(arguments...); }

 private:
  const char* name_;
  int (*function_)(Arguments...);
};

struct Driver {
  DriverCall<unsigned> init{"cuInit"};
  DriverCall<int*> version{"cuDriverGetVersion"};
  DriverCall<int*> device_count{"cuDeviceGetCount"};
  DriverCall<int*, int> device{"cuDeviceGet"};
  DriverCall<char*, int, int> device_name{"cuDeviceGetName"};
  DriverCall<int*, int, int> device_attribute{"cuDeviceGetAttribute"};
  DriverCall<size_t*, int> device_memory{"cuDeviceTotalMem_v2"};

  DriverCall<Handle*, int> retain_context{"cuDevicePrimaryCtxRetain"};
  DriverCall<int> release_context{"cuDevicePrimaryCtxRelease_v2"};
  DriverCall<Handle> push_context{"cuCtxPushCurrent_v2"};
  DriverCall<Handle*> pop_context{"cuCtxPopCurrent_v2"};

  DriverCall<Handle*, const void*> load_module{"cuModuleLoadData"};
  DriverCall<Handle> unload_module{"cuModuleUnload"};
  DriverCall<Handle*, Handle, const char*> module_function{"cuModuleGetFunction"};
  DriverCall<Handle, int, int> set_function_attribute{"cuFuncSetAttribute"};
  // A function, three sides of the grid and of a block, shared bytes, a stream and arguments.
  DriverCall<Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Handle,
             void**, void**>
      launch{"cuLaunchKernel"};

  DriverCall<Address*, size_t> allocate{"cuMemAlloc_v2"};
  DriverCall<Address> free{"cuMemFree_v2"};
  DriverCall<void**, size_t> allocate_pinned{"cuMemAllocHost_v2"};
  DriverCall<void*> free_pinned{"cuMemFreeHost"};
  DriverCall<Address, const void*, size_t, Handle> upload{"cuMemcpyHtoDAsync_v2"};
  DriverCall<void*, Address, size_t, Handle> download{"cuMemcpyDtoHAsync_v2"};

  DriverCall<Handle*, unsigned> create_stream{"cuStreamCreate"};
  DriverCall<Handle> destroy_stream{"cuStreamDestroy_v2"};
  DriverCall<Handle> synchronise_stream{"cuStreamSynchronize"};
  DriverCall<Handle, Handle, unsigned> stream_wait{"cuStreamWaitEvent"};

  DriverCall<Handle*, unsigned> create_event{"cuEventCreate"};
  DriverCall<Handle> destroy_event{"cuEventDestroy_v2"};
  DriverCall<Handle, Handle> record_event{"cuEventRecord"};
  DriverCall<Handle> synchronise_event{"cuEventSynchronize"};
  DriverCall<float*, Handle, Handle> milliseconds_between{"cuEventElapsedTime"};
};

// Loads and starts the driver on first use. Throws an Error with the cause if it cannot.
const Driver& driver();

// The driver's own number for "cuda:N", and an attribute of that device.
int device_numbered(int number);
int device_attribute(int device, int attribute);

}  // namespace keima::cuda
