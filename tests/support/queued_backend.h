#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "net/backend/device_queue.h"

namespace keima {

// Runs a model on all the queues, with no first contact, giving each Inference to the one with
// least to do.
class QueuedBackend final : public Backend {
 public:
  QueuedBackend(const Model& model, const std::vector<std::shared_ptr<DeviceQueue>>& queues,
                const DeviceSettings& settings)
      : output_count_(model.outputs.size()), max_batch_(settings.max_batch) {
    for (const auto& queue : queues) copies_.push_back({queue, queue->load(model, settings)});
  }

  bool is_gpu() const override { return true; }

  void submit(Inference& inference) override {
    inference.outputs.resize(output_count_);
    if (inference.input.count == 0) return inference.outputs.assign(output_count_, {});
    const Copy& copy = *std::ranges::min_element(
        copies_, {}, [](const Copy& each) { return each.queue->unfinished_rows(); });
    inference.pending = copy.queue->submit(*copy.network, inference, max_batch_);
  }

  void wait(Inference& inference) override {
    if (inference.pending.valid()) inference.pending.get();
  }

 private:
  struct Copy {
    std::shared_ptr<DeviceQueue> queue;
    std::unique_ptr<DeviceNetwork> network;
  };

  std::vector<Copy> copies_;
  size_t output_count_;
  int max_batch_;
};

inline std::unique_ptr<Backend> make_queued_backend(
    const Model& model, const std::vector<std::shared_ptr<DeviceQueue>>& queues,
    const DeviceSettings& settings) {
  return std::make_unique<QueuedBackend>(model, queues, settings);
}

}  // namespace keima
