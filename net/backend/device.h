#pragma once

#include <memory>
#include <span>
#include <vector>

#include "net/backend/backend.h"
#include "net/graph/model.h"

namespace keima {

// A Model's weights on one Device.
class DeviceNetwork {
 public:
  virtual ~DeviceNetwork() = default;
};

// How a Device is to run one network.
struct DeviceSettings {
  Precision precision = Precision::fp32;
  int max_batch = 256;
  bool use_graphs = false;
  bool fuse = true;  // Whether to join as much work as it can into each launch.
};

struct BatchShape {
  int width = 0;
  int height = 0;
  int rows = 0;
  OutputSet outputs = kAllOutputs;

  auto operator<=>(const BatchShape&) const = default;
};

// One slot's memory on our side, laid out as InputRows and Inference::outputs. An output that is
// not in the batch's shape may be empty.
struct HostBuffers {
  std::span<uint32_t> planes;
  std::span<float> globals;
  std::vector<std::span<float>> outputs;
};

// Upload, run, download and wait: all that differs between a GPU and a stand-in for one. Any thread
// may load a network, and one thread does the rest. From `launch` until `wait` returns, a slot's
// buffers are the device's, and its network must stay alive.
class Device {
 public:
  static constexpr int kSlots = 2;

  virtual ~Device() = default;

  virtual std::unique_ptr<DeviceNetwork> load(const Model& model,
                                              const DeviceSettings& settings) = 0;
  virtual HostBuffers prepare(int slot, const DeviceNetwork& network, BatchShape shape) = 0;
  virtual void launch(int slot) = 0;
  // Gives the seconds for which the device itself worked on the batch.
  virtual double wait(int slot) = 0;
};

}  // namespace keima
