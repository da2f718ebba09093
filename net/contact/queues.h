#pragma once

#include <string>

#include "net/backend/device_queue.h"

// A back end has one queue on each GPU or stand-in, which serves all networks of the process.
namespace keima {

// The first call loads the back end and opens the device.
DeviceQueue& open_queue(const std::string& backend, const std::string& device);
bool is_queue_open(const std::string& backend, const std::string& device);
// For how long the device has worked for this process, with any back end.
double device_busy_seconds(const std::string& device);

// While one exists, the device's open queues leave half of its time to a learner.
class LearnerTurn {
 public:
  explicit LearnerTurn(std::string device);
  LearnerTurn(const LearnerTurn&) = delete;
  LearnerTurn& operator=(const LearnerTurn&) = delete;
  ~LearnerTurn();

 private:
  std::string device_;
};

}  // namespace keima
