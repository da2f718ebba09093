// Streams and events come through Torch's device-neutral types, so this needs no CUDA header, and
// all but the waiting also runs on a CPU.

#include "net/backend/torch/torch_device.h"

#include <ATen/ops/empty.h>
#include <ATen/ops/zeros_like.h>
#include <c10/core/InferenceMode.h>
#include <c10/core/StreamGuard.h>
#include <c10/core/impl/VirtualGuardImpl.h>
#include <c10/util/accumulate.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <list>
#include <map>
#include <mutex>
#include <thread>

#include "net/backend/torch/capture_lock.h"
#include "net/backend/torch/inference_graph.h"
#include "net/backend/torch/replays.h"
#include "net/backend/torch/runtime.h"
#include "net/backend/torch/work_timer.h"

namespace keima {
namespace {

constexpr const char* kMemorySetting = "engine.max_batch";
// Torch's own wait for an event spins a core.
constexpr std::chrono::microseconds kPollInterval{50};

// What the networks of one structure share. A CUDA graph reads fixed addresses, so a network runs
// by having its weights copied to those.
struct Program {
  Program(Structure of, at::Device device, bool use_graphs)
      : structure(std::move(of)),
        weights(WeightLayout(structure).allocate(device)),
        graph(structure, weights),
        replays(use_graphs ? std::make_unique<Replays>(graph, device) : nullptr) {}

  void use(const at::Tensor& network_weights) {
    if (network_weights.is_same(source)) return;
    weights.copy_(network_weights, /*non_blocking=*/true);
    source = network_weights;
  }

  Structure structure;
  at::Tensor weights;
  at::Tensor source;  // What `weights` is a copy of.
  InferenceGraph graph;
  std::unique_ptr<Replays> replays;
  std::map<BatchShape, WorkEstimate> warm_shapes;
};

struct TorchNetwork final : DeviceNetwork {
  std::shared_ptr<Program> program;
  at::Tensor weights;
};

// Equal sets of the model's outputs then have equal bits, and so share a CUDA graph.
OutputSet within(OutputSet set, const Model& model) {
  const size_t count = model.outputs.size();
  return count < std::numeric_limits<OutputSet>::digits ? set & ~(kAllOutputs << count) : set;
}

// Host memory that only grows, since pinning is slow.
class HostBuffer {
 public:
  template <typename Value>
  std::span<Value> resize(at::IntArrayRef shape, at::ScalarType type, bool pinned) {
    const int64_t size = c10::multiply_integers(shape);
    if (!storage_.defined() || storage_.numel() < size) {
      storage_ = at::empty({size}, at::TensorOptions(type).pinned_memory(pinned));
    }
    if (view_.sizes() != shape) view_ = storage_.narrow(0, 0, size).view(shape);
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
    // A stream of the pool does not wait for the learner, which works on the default one.
    stream_ = driver().getStreamFromGlobalPool(device, /*isHighPriority=*/false);
  }

  std::unique_ptr<DeviceNetwork> load(const Model& model, const DeviceSettings& settings) override {
    return translating_errors(
        [&] {
          use_threads(1);
          PackedNetwork packed = pack_network(model, settings.precision, settings.fuse);
          const std::scoped_lock loading(programs_mutex_);
          drop_idle_programs(packed.structure);
          const GpuLock lock(GpuUse::inference);
          auto network = std::make_unique<TorchNetwork>();
          network->program = program_for(std::move(packed.structure), settings.use_graphs);
          network->weights = packed.weights.to(device_);
          // That was done on this thread's stream, which ours does not wait for.
          if (!device_.is_cpu()) driver().getStream(device_).synchronize();
          return network;
        },
        kMemorySetting);
  }

  HostBuffers prepare(int slot, const DeviceNetwork& network, BatchShape shape) override {
    Slot& own = slots_[slot];
    own.network = static_cast<const TorchNetwork*>(&network);
    Program& program = *own.network->program;
    own.shape = shape;
    own.shape.outputs = within(shape.outputs, program.structure.model);
    HostBuffers buffers = on_stream(GpuUse::inference, [&] { return resize_buffers(own); });
    if (!program.warm_shapes.contains(own.shape)) warm_up(own);
    return buffers;
  }

  void launch(int slot) override {
    Slot& own = slots_[slot];
    Program& program = *own.network->program;
    on_stream(GpuUse::inference, [&] {
      own.timer.start(stream_, program.warm_shapes.at(own.shape));
      program.use(own.network->weights);
      const at::Tensor& planes = own.planes.tensor();
      const at::Tensor& globals = own.globals.tensor();
      const std::vector<at::Tensor> outputs =
          program.replays ? program.replays->replay(own.shape, planes, globals)
                          : run(own, on_device(planes), on_device(globals));
      for (size_t i = 0; i < outputs.size(); ++i) {
        if (!outputs[i].defined()) continue;
        own.outputs[i].tensor().copy_(outputs[i].flatten(1).contiguous(), /*non_blocking=*/true);
      }
      own.timer.stop(stream_);
    });
  }

  double wait(int slot) override {
    const Slot& own = slots_[slot];
    return on_stream(GpuUse::inference, [&] {
      while (!own.timer.is_finished()) std::this_thread::sleep_for(kPollInterval);
      return own.timer.working_seconds(own.network->program->warm_shapes.at(own.shape));
    });
  }

 private:
  struct Slot {
    const TorchNetwork* network = nullptr;
    BatchShape shape;
    HostBuffer planes;
    HostBuffer globals;
    std::vector<HostBuffer> outputs;
    WorkTimer timer;
  };

  c10::impl::VirtualGuardImpl driver() const { return {device_.type()}; }

  // One of the programs that no network uses is kept besides the wanted ones, since a run comes
  // back to the networks that it is rated against.
  void drop_idle_programs(const Structure& wanted) {
    int idle = 0;
    programs_.remove_if([&](const std::shared_ptr<Program>& program) {
      return program.use_count() == 1 && program->structure != wanted && ++idle > 1;
    });
  }

  std::shared_ptr<Program> program_for(Structure structure, bool use_graphs) {
    const auto found =
        std::ranges::find_if(programs_, [&](const std::shared_ptr<Program>& program) {
          return program->structure == structure && (program->replays != nullptr) == use_graphs;
        });
    if (found == programs_.end()) {
      programs_.push_front(std::make_shared<Program>(std::move(structure), device_, use_graphs));
    } else {
      programs_.splice(programs_.begin(), programs_, found);
    }
    return programs_.front();
  }

  HostBuffers resize_buffers(Slot& slot) const {
    const Program& program = *slot.network->program;
    const Model& model = program.structure.model;
    const auto [width, height, rows, wanted] = slot.shape;
    const bool pinned = !device_.is_cpu();
    HostBuffers buffers{
        slot.planes.resize<uint32_t>({rows, program.graph.word_count(), height, width}, at::kInt,
                                     pinned),
        slot.globals.resize<float>({rows, program.graph.global_count()}, at::kFloat, pinned),
        std::vector<std::span<float>>(model.outputs.size())};
    slot.outputs.resize(std::max(slot.outputs.size(), model.outputs.size()));
    for (size_t i = 0; i < model.outputs.size(); ++i) {
      if (!contains(wanted, i)) continue;
      const int node = model.outputs[i].node;
      const int row_size =
          (model.is_spatial(node) ? width * height : 1) * model.nodes[node].channels;
      buffers.outputs[i] = slot.outputs[i].resize<float>({rows, row_size}, at::kFloat, pinned);
    }
    return buffers;
  }

  // The first run of a shape makes cuDNN choose its algorithms, which a capture may not do.
  void warm_up(const Slot& slot) const {
    Program& program = *slot.network->program;
    const auto blank = [&](const HostBuffer& like) {
      return at::zeros_like(like.tensor(), device_);
    };
    on_stream(GpuUse::tuning, [&] {
      // The learner may still have work queued.
      if (!device_.is_cpu()) driver().synchronizeDevice(device_.index());
      program.use(slot.network->weights);
      run(slot, blank(slot.planes), blank(slot.globals));
    });
    if (program.replays) {
      on_stream(GpuUse::capture, [&] {
        program.replays->record(slot.shape, blank(slot.planes), blank(slot.globals));
      });
    }
    program.warm_shapes.try_emplace(slot.shape);
  }

  at::Tensor on_device(const at::Tensor& tensor) const {
    return tensor.to(device_, tensor.scalar_type(), /*non_blocking=*/true);
  }

  static std::vector<at::Tensor> run(const Slot& slot, const at::Tensor& planes,
                                     const at::Tensor& globals) {
    const Graph& graph = slot.network->program->graph;
    return graph.run(graph.expand(planes, globals, false), 0, slot.shape.outputs);
  }

  template <typename Work>
  std::invoke_result_t<Work> on_stream(GpuUse use, const Work& work) const {
    return translating_errors(
        [&] {
          const GpuLock lock(use);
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
  std::mutex programs_mutex_;
  std::list<std::shared_ptr<Program>> programs_;  // The one that was loaded last is first.
};

}  // namespace

std::unique_ptr<Device> make_torch_device(const std::string& name) {
  const GpuLock lock(GpuUse::inference);
  return std::make_unique<TorchDevice>(open_device(name));
}

}  // namespace keima
