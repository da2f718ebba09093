#include "net/backend/cuda/cuda_device.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <deque>
#include <map>
#include <mutex>
#include <utility>

#include "net/backend/cuda/module.h"
#include "net/backend/cuda/self_test.h"

namespace keima::cuda {
namespace {

// Freeing memory waits for the card, so a retired network's memory is kept for a later one.
class WeightStore {
 public:
  explicit WeightStore(const Context& context) : context_(context), stream_(make_stream(context)) {}

  // The copy has a stream of its own, so batches go on meanwhile.
  Buffer upload(std::span<const std::byte> weights) {
    Buffer buffer = take_spare(weights.size());
    buffer.reserve(weights.size());
    driver().upload(buffer.address(), weights.data(), weights.size(), stream_.get());
    driver().synchronise_stream(stream_.get());
    return buffer;
  }

  void retire(Buffer buffer) {
    const std::scoped_lock lock(mutex_);
    spares_.push_back(std::move(buffer));
    if (spares_.size() > kMaxSpares) spares_.pop_front();
  }

 private:
  static constexpr size_t kMaxSpares = 4;

  Buffer take_spare(size_t bytes) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find(spares_, bytes, &Buffer::capacity);
    if (found == spares_.end()) return {context_, Buffer::Place::card};
    Buffer spare = std::move(*found);
    spares_.erase(found);
    return spare;
  }

  const Context& context_;
  Resource stream_;
  std::mutex mutex_;
  std::deque<Buffer> spares_;
};

class CudaNetwork final : public DeviceNetwork {
 public:
  CudaNetwork(Layers layers, WeightStore& store, bool one_kernel)
      : layers_(std::move(layers)),
        store_(store),
        weights_(store.upload(std::exchange(layers_.weights, {}))),
        one_kernel_(one_kernel) {}
  CudaNetwork(const CudaNetwork&) = delete;
  CudaNetwork& operator=(const CudaNetwork&) = delete;
  ~CudaNetwork() override { store_.retire(std::move(weights_)); }

  const Layers& layers() const { return layers_; }
  Memory weights() const { return weights_.data(); }

  // Only the thread that drives the device calls this.
  const Schedule& schedule(BatchShape shape, const CardLimits& card) const {
    auto found = schedules_.find(shape);
    if (found == schedules_.end())
      found = schedules_.emplace(shape, schedule_batch(layers_, shape, card, one_kernel_)).first;
    return found->second;
  }

 private:
  Layers layers_;
  WeightStore& store_;
  Buffer weights_;
  bool one_kernel_;
  mutable std::map<BatchShape, Schedule> schedules_;
};

// One batch. Its copies have their own stream, so they overlap the other batch's kernels.
struct Slot {
  explicit Slot(const Context& context)
      : copies(make_stream(context)),
        uploaded(make_event(context, kUntimedEvent)),
        started(make_event(context, 0)),
        computed(make_event(context, 0)),
        downloaded(make_event(context, kUntimedEvent | kSleepingEvent)),
        host_inputs(context, Buffer::Place::host),
        host_results(context, Buffer::Place::host),
        inputs(context, Buffer::Place::card),
        results(context, Buffer::Place::card),
        workspace(context, Buffer::Place::card) {}

  Resource copies;
  Resource uploaded;
  Resource started;
  Resource computed;
  Resource downloaded;
  Buffer host_inputs;  // The steps, the planes and the globals, which make one copy.
  Buffer host_results;
  Buffer inputs;
  Buffer results;
  Buffer workspace;

  const Schedule* schedule = nullptr;
  Batch batch = {};
  size_t input_bytes = 0;
};

class CudaDevice final : public Device {
 public:
  // The context must be current.
  explicit CudaDevice(std::shared_ptr<const Context> context)
      : context_(std::move(context)),
        module_(*context_),
        kernels_(make_stream(*context_)),
        store_(*context_),
        slots_{Slot(*context_), Slot(*context_)} {
    test_primitives(*context_, module_, kernels_.get());
  }

  std::unique_ptr<DeviceNetwork> load(const Model& model, const DeviceSettings& settings) override {
    const Context::Guard current(*context_);
    return std::make_unique<CudaNetwork>(lower(model), store_, settings.fuse);
  }

  HostBuffers prepare(int index, const DeviceNetwork& any_network, BatchShape shape) override {
    const Context::Guard current(*context_);
    const auto& network = static_cast<const CudaNetwork&>(any_network);
    const Schedule& schedule = network.schedule(shape, module_.limits());
    const size_t rows = shape.rows;
    const size_t words = rows * shape.width * shape.height * network.layers().plane_words;
    const size_t globals = rows * network.layers().globals;
    const size_t planes_place = schedule.batch.step_count * sizeof(Step);
    const size_t globals_place = planes_place + words * sizeof(uint32_t);

    Slot& slot = slots_[index];
    slot.schedule = &schedule;
    slot.input_bytes = globals_place + globals * sizeof(float);
    for (Buffer* buffer : {&slot.host_inputs, &slot.inputs}) buffer->reserve(slot.input_bytes);
    for (Buffer* buffer : {&slot.host_results, &slot.results})
      buffer->reserve(schedule.result_floats * sizeof(float));
    slot.workspace.reserve(schedule.workspace_bytes);

    slot.batch = schedule.batch;
    slot.batch.steps = slot.inputs.data();
    slot.batch.planes = slot.inputs.data() + planes_place;
    slot.batch.globals = slot.inputs.data() + globals_place;
    slot.batch.weights = network.weights();
    slot.batch.workspace = slot.workspace.data();
    slot.batch.results = slot.results.data();

    char* host = slot.host_inputs.data();
    std::memcpy(host, schedule.steps.data(), planes_place);
    HostBuffers buffers = {{reinterpret_cast<uint32_t*>(host + planes_place), words},
                           {reinterpret_cast<float*>(host + globals_place), globals},
                           {}};
    for (const auto [first, size] : schedule.results)
      buffers.outputs.emplace_back(reinterpret_cast<float*>(slot.host_results.data()) + first,
                                   size);
    return buffers;
  }

  void launch(int index) override {
    const Context::Guard current(*context_);
    const Driver& api = driver();
    const Slot& slot = slots_[index];
    api.upload(slot.inputs.address(), slot.host_inputs.data(), slot.input_bytes, slot.copies.get());
    api.record_event(slot.uploaded.get(), slot.copies.get());

    api.stream_wait(kernels_.get(), slot.uploaded.get(), 0);
    api.record_event(slot.started.get(), kernels_.get());
    module_.launch(*slot.schedule, slot.batch, kernels_.get());
    api.record_event(slot.computed.get(), kernels_.get());

    api.stream_wait(slot.copies.get(), slot.computed.get(), 0);
    api.download(slot.host_results.data(), slot.results.address(),
                 slot.schedule->result_floats * sizeof(float), slot.copies.get());
    api.record_event(slot.downloaded.get(), slot.copies.get());
  }

  double wait(int index) override {
    const Context::Guard current(*context_);
    const Slot& slot = slots_[index];
    driver().synchronise_event(slot.downloaded.get());
    float milliseconds = 0;
    driver().milliseconds_between(&milliseconds, slot.started.get(), slot.computed.get());
    return milliseconds / 1000.0;
  }

 private:
  std::shared_ptr<const Context> context_;
  Module module_;
  Resource kernels_;
  WeightStore store_;
  std::array<Slot, kSlots> slots_;
};

}  // namespace
}  // namespace keima::cuda

namespace keima {

std::unique_ptr<Device> make_cuda_device(int number) {
  const auto context = std::make_shared<const cuda::Context>(number);
  const cuda::Context::Guard current(*context);
  return std::make_unique<cuda::CudaDevice>(context);
}

}  // namespace keima
