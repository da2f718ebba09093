#include "net/backend/torch/capture_lock.h"

namespace keima {
namespace {

struct Locks {
  // Without this, work that overlaps for ever would keep a capture waiting.
  std::mutex turnstile;
  std::shared_mutex gpus;
};

// Never destroyed, since the GPUs' threads outlive `main`.
Locks& locks() {
  static Locks& only = *new Locks;
  return only;
}

}  // namespace

std::shared_lock<std::shared_mutex> lock_for_gpu_work() {
  const std::scoped_lock turn(locks().turnstile);
  return std::shared_lock(locks().gpus);
}

std::unique_lock<std::shared_mutex> lock_for_capture() {
  const std::scoped_lock turn(locks().turnstile);
  return std::unique_lock(locks().gpus);
}

}  // namespace keima
