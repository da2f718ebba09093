#include "net/backend/torch/capture_lock.h"

#include <algorithm>
#include <array>
#include <condition_variable>
#include <map>
#include <mutex>

namespace keima {
namespace {

constexpr std::array kUses = {GpuUse::inference, GpuUse::training, GpuUse::tuning, GpuUse::capture};

constexpr bool conflict(GpuUse a, GpuUse b) {
  const GpuUse later = std::max(a, b);
  return later == GpuUse::capture ||
         (later == GpuUse::tuning && std::min(a, b) == GpuUse::training);
}

struct GpuUsers {
  std::mutex mutex;
  std::condition_variable changed;
  std::map<GpuUse, int> holding;
  std::map<GpuUse, int> waiting;

  bool admit(GpuUse use) {
    return std::ranges::none_of(kUses, [&](GpuUse other) {
      return conflict(use, other) && (holding[other] > 0 || (other > use && waiting[other] > 0));
    });
  }
};

// Never destroyed, since the GPUs' threads outlive `main`.
GpuUsers& gpu_users() {
  static GpuUsers& only = *new GpuUsers;
  return only;
}

}  // namespace

GpuLock::GpuLock(GpuUse use) : use_(use) {
  GpuUsers& users = gpu_users();
  std::unique_lock lock(users.mutex);
  ++users.waiting[use];
  users.changed.wait(lock, [&] { return users.admit(use); });
  --users.waiting[use];
  ++users.holding[use];
}

GpuLock::~GpuLock() {
  GpuUsers& users = gpu_users();
  const std::scoped_lock lock(users.mutex);
  if (--users.holding[use_] == 0) users.changed.notify_all();
}

}  // namespace keima
