#pragma once

#include <cstdint>

namespace keima {

// What a thread is about to do with a GPU. While one use waits, it holds up those listed before it
// with which it cannot overlap.
enum class GpuUse : uint8_t {
  inference,
  training,
  tuning,   // cuDNN times its algorithms, so training would mislead it.
  capture,  // While Torch captures or drops a CUDA graph, no other thread may give any GPU work.
};

// Waits until the use may start. It covers all GPUs, and a thread may hold only one at a time.
class GpuLock {
 public:
  explicit GpuLock(GpuUse use);
  GpuLock(const GpuLock&) = delete;
  GpuLock& operator=(const GpuLock&) = delete;
  ~GpuLock();

 private:
  GpuUse use_;
};

// For the learner.
inline GpuLock lock_for_gpu_work() { return GpuLock(GpuUse::training); }

}  // namespace keima
