#pragma once

#include <algorithm>
#include <array>
#include <functional>

#include "net/backend/device.h"
#include "net/backend/packed_planes.h"

namespace keima {

// A Device over any Backend, with no need of Torch. All its work is done in `launch`.
class HostDevice final : public Device {
 public:
  using MakeBackend = std::function<std::unique_ptr<Backend>(const Model&)>;

  explicit HostDevice(MakeBackend make_backend) : make_backend_(std::move(make_backend)) {}

  std::unique_ptr<DeviceNetwork> load(const Model& model,
                                      const DeviceSettings& /*settings*/) override {
    auto network = std::make_unique<Network>();
    network->model = model;
    network->backend = make_backend_(model);
    return network;
  }

  HostBuffers prepare(int slot, const DeviceNetwork& network, BatchShape shape) override {
    Slot& own = slots_[slot];
    own.network = static_cast<const Network*>(&network);
    const Model& model = own.network->model;
    const int area = shape.width * shape.height;
    InputRows& input = own.inference.input;
    input.width = shape.width;
    input.height = shape.height;
    input.count = shape.rows;
    input.planes.resize(shape.rows * plane_words(model.input_channels(Op::planes)) * area);
    input.globals.resize(shape.rows * model.input_channels(Op::globals));
    HostBuffers buffers{input.planes, input.globals, {}};
    own.outputs.resize(model.outputs.size());
    for (size_t i = 0; i < own.outputs.size(); ++i) {
      const int node = model.outputs[i].node;
      own.outputs[i].resize(shape.rows * (model.is_spatial(node) ? area : 1) *
                            model.nodes[node].channels);
      buffers.outputs.emplace_back(own.outputs[i]);
    }
    return buffers;
  }

  void launch(int slot) override {
    Slot& own = slots_[slot];
    own.network->backend->submit(own.inference);
    own.network->backend->wait(own.inference);
    for (size_t i = 0; i < own.outputs.size(); ++i)
      std::ranges::copy(own.inference.outputs[i], own.outputs[i].begin());
  }

  double wait(int /*slot*/) override { return 0; }

 private:
  struct Network final : DeviceNetwork {
    Model model;
    std::unique_ptr<Backend> backend;
  };
  struct Slot {
    const Network* network = nullptr;
    Inference inference;
    std::vector<std::vector<float>> outputs;
  };

  MakeBackend make_backend_;
  std::array<Slot, kSlots> slots_;
};

}  // namespace keima
