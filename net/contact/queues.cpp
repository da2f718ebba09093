#include "net/contact/queues.h"

#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include "net/backend/backend_choice.h"
#include "net/backend/deferring_device.h"

namespace keima {
namespace {

struct OpenQueues {
  std::mutex mutex;
  std::map<std::pair<std::string, std::string>, DeviceQueue> by_backend_and_device;
};

// They are never destroyed, since CUDA may be gone by then.
OpenQueues& open_queues() {
  static auto& queues = *new OpenQueues;
  return queues;
}

std::unique_ptr<Device> open_gpu_or_stand_in(const BackendFactory& backend,
                                             const std::string& device) {
  backend.load();
  if (device_kind(device) == DeviceKind::gpu) return backend.open_gpu(gpu_number(device));
  return std::make_unique<DeferringDevice>(backend.open_stand_in());
}

void set_shared(const std::string& device, bool is_shared) {
  auto& [mutex, queues] = open_queues();
  const std::scoped_lock lock(mutex);
  for (auto& [names, queue] : queues) {
    if (names.second == device) queue.set_shared(is_shared);
  }
}

}  // namespace

LearnerTurn::LearnerTurn(std::string device) : device_(std::move(device)) {
  set_shared(device_, true);
}

LearnerTurn::~LearnerTurn() { set_shared(device_, false); }

DeviceQueue& open_queue(const std::string& backend, const std::string& device) {
  auto& [mutex, queues] = open_queues();
  const std::scoped_lock lock(mutex);
  if (!queues.contains({backend, device}))
    queues.try_emplace({backend, device}, open_gpu_or_stand_in(find_backend(backend), device));
  return queues.at({backend, device});
}

bool is_queue_open(const std::string& backend, const std::string& device) {
  auto& [mutex, queues] = open_queues();
  const std::scoped_lock lock(mutex);
  return queues.contains({backend, device});
}

double device_busy_seconds(const std::string& device) {
  auto& [mutex, queues] = open_queues();
  const std::scoped_lock lock(mutex);
  double seconds = 0;
  for (const auto& [names, queue] : queues) {
    if (names.second == device) seconds += queue.busy_seconds();
  }
  return seconds;
}

}  // namespace keima
