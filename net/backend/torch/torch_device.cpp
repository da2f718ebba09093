// Streams and events come through Torch's device-neutral types, so this needs no CUDA header, and
// all but the waiting also runs on a CPU.

#include "net/backend/torch/torch_device.h"

#include <ATen/ops/empty.h>
#include <c10/core/Event.h>
#include <c10/core/InferenceMode.h>
#include <c10/core/StreamGuard.h>
#include <c10/core/impl/VirtualGuardImpl.h>
#include <c10/util/accumulate.h>

#include <array>
#include <chrono>
#include <optional>
#include <thread>

#include "base/stopwatch.h"
#include "net/backend/torch/capture_lock.h"
#include "net/backend/torch/graph.h"
#include "net/backend/torch/replays.h"
#include "net/backend/torch/runtime.h"

namespace keima {
namespace {

constexpr const char* kMemorySetting = "engine.max_batch";
// Torch's own wait for an event spins a core.
constexpr std::chrono::microseconds kPollInterval{50};

struct TorchNetwork final : DeviceNetwork {
  struct OutputShape {
    bool spatial;
    int channels;
  };

  TorchNetwork(const Model& model, at::Device device, const DeviceSettings& settings)
      : graph(inference_graph(model, device, settings.precision)),
        replays(settings.use_graphs ? std::make_unique<Replays>(graph, device) : nullptr),
        globals(model.input_channels(Op::globals)) {
    for (const Output& output : model.outputs) {
      outputs.push_back({model.is_spatial(output.node), model.nodes[output.node].channels});
    }
  }

  Graph graph;
  std::unique_ptr<Replays> replays;
  int globals;
  std::vector<OutputShape> outputs;
};

// Host memory that only grows, since pinning is slow.
class HostBuffer {
 public:
  template <typename Value>
  std::span<Value> resize(at::IntArrayRef shape, at::ScalarType type, bool pinned) {
    const int64_t size = c10::multiply_integers(shape);
    if (!storage_.defined() || storage_.numel() < size) {
      storage_ = at::empty({size}, at::TensorOptions(type).pinned_memory(pinned));
    }
    view_ = storage_.narrow(0, 0, size).view(shape);
    return {static_cast<Value*>(view_.data_ptr()), static_cast<size_t>(size)};
  }

  const at::Tensor& tensor() const { return view_; }

 private:
  at::Tensor storage_;
  at::Tensor view_;
};

class TorchDevice final : public Device {
 public:
  explicit TorchDevice(at::Device device) : device_(device), stream_(c10::Stream::DEFAULT, device) {
    if (device.is_cpu()) return;
    const auto lock = lock_for_gpu_work();
    // A stream of the pool does not wait for the learner, which works on the default one.
    stream_ = c10::impl::VirtualGuardImpl(device.type())
                  .getStreamFromGlobalPool(device, /*isHighPriority=*/false);
  }

  std::unique_ptr<DeviceNetwork> load(const Model& model, const DeviceSettings& settings) override {
    return translating_errors(
        [&] {
          const auto lock = lock_for_gpu_work();
          auto network = std::make_unique<TorchNetwork>(model, device_, settings);
          // The weights were converted on this thread's stream, which ours does not wait for.
          if (!device_.is_cpu())
            c10::impl::VirtualGuardImpl(device_.type()).getStream(device_).synchronize();
          return network;
        },
        kMemorySetting);
  }

  HostBuffers prepare(int slot, const DeviceNetwork& network, BatchShape shape) override {
    Slot& own = slots_[slot];
    own.network = static_cast<const TorchNetwork*>(&network);
    own.shape = shape;
    Replays* replays = own.network->replays.get();
    const bool records = replays != nullptr && !replays->has(shape);
    return on_stream(
        [&] {
          const bool pinned = !device_.is_cpu();
          HostBuffers buffers;
          buffers.planes = own.planes.resize<uint32_t>(
              {shape.rows, own.network->graph.word_count(), shape.height, shape.width}, at::kInt,
              pinned);
          buffers.globals =
              own.globals.resize<float>({shape.rows, own.network->globals}, at::kFloat, pinned);
          own.outputs.resize(own.network->outputs.size());
          for (size_t i = 0; i < own.outputs.size(); ++i) {
            const auto [spatial, channels] = own.network->outputs[i];
            const int64_t row_size = (spatial ? shape.width * shape.height : 1) * channels;
            buffers.outputs.push_back(
                own.outputs[i].resize<float>({shape.rows, row_size}, at::kFloat, pinned));
          }
          if (records) replays->record(shape, own.planes.tensor(), own.globals.tensor());
          return buffers;
        },
        records);
  }

  void launch(int slot) override {
    Slot& own = slots_[slot];
    own.since_launch = {};
    on_stream([&] {
      const std::vector<at::Tensor> outputs = run(own);
      for (size_t i = 0; i < outputs.size(); ++i) {
        own.outputs[i].tensor().copy_(outputs[i].flatten(1).contiguous(), /*non_blocking=*/true);
      }
      if (device_.is_cpu()) return;
      if (!own.finished) own.finished.emplace(device_.type());
      own.finished->record(stream_);
    });
  }

  double wait(int slot) override {
    const std::optional<c10::Event>& finished = slots_[slot].finished;
    on_stream([&] {
      while (finished && !finished->query()) std::this_thread::sleep_for(kPollInterval);
    });
    return slots_[slot].since_launch.seconds();
  }

 private:
  struct Slot {
    const TorchNetwork* network = nullptr;
    BatchShape shape;
    HostBuffer planes;
    HostBuffer globals;
    std::vector<HostBuffer> outputs;
    std::optional<c10::Event> finished;
    Stopwatch since_launch;
  };

  std::vector<at::Tensor> run(const Slot& slot) const {
    const at::Tensor& planes = slot.planes.tensor();
    const at::Tensor& globals = slot.globals.tensor();
    if (slot.network->replays) return slot.network->replays->replay(slot.shape, planes, globals);
    const auto on_device = [&](const at::Tensor& tensor) {
      return tensor.to(device_, tensor.scalar_type(), /*non_blocking=*/true);
    };
    const Graph& graph = slot.network->graph;
    return graph.run(graph.expand(on_device(planes), on_device(globals), false));
  }

  template <typename Work>
  std::invoke_result_t<Work> on_stream(const Work& work, bool captures = false) const {
    return translating_errors(
        [&] {
          const auto alone = captures ? lock_for_capture() : std::unique_lock<std::shared_mutex>();
          const auto shared =
              captures ? std::shared_lock<std::shared_mutex>() : lock_for_gpu_work();
          use_threads(1);
          const c10::InferenceMode inference_mode;
          const c10::StreamGuard guard(stream_);
          return work();
        },
        kMemorySetting);
  }

  at::Device device_;
  c10::Stream stream_;
  std::array<Slot, kSlots> slots_;
};

}  // namespace

std::unique_ptr<Device> make_torch_device(c10::Device device) {
  return std::make_unique<TorchDevice>(device);
}

}  // namespace keima
