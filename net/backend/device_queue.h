#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "net/backend/device.h"

namespace keima {

// The one thread that drives a Device. It joins and splits the work of any number of threads and
// networks into batches of a few fixed sizes, and keeps two in flight. A batch computes the outputs
// that any of its jobs wants, and each job gets only its own.
class DeviceQueue {
 public:
  explicit DeviceQueue(std::unique_ptr<Device> device);
  DeviceQueue(const DeviceQueue&) = delete;
  DeviceQueue& operator=(const DeviceQueue&) = delete;
  // Finishes the work that it has been given.
  ~DeviceQueue();

  std::unique_ptr<DeviceNetwork> load(const Model& model, const DeviceSettings& settings) {
    return device_->load(model, settings);
  }
  // Both must be left alone until the future's `get` returns, or throws the device's error.
  std::future<void> submit(const DeviceNetwork& network, Inference& inference, int max_batch);

  // While a learner shares the device, the queue runs one batch at a time, and then rests for as
  // long as the device worked on it. A kernel that holds every multiprocessor, with the next one
  // queued behind it, would otherwise let only one of the learner's kernels through for each batch.
  void set_shared(bool is_shared) { is_shared_ = is_shared; }

  // Those that are waiting or in flight.
  int64_t unfinished_rows() const { return unfinished_rows_; }
  // The time for which the device itself has worked on the batches that have ended.
  double busy_seconds() const { return busy_seconds_; }

 private:
  // A batch's error belongs to several threads, so each gets a copy, and no exception is shared.
  struct Failure {
    std::string message;
    bool is_out_of_memory = false;

    static std::optional<Failure> of(const std::function<void()>& work);
    [[noreturn]] void raise() const;
  };
  struct Job {
    const DeviceNetwork* network;
    Inference* inference;
    int max_batch;
    int rows_taken = 0;
    int rows_done = 0;
    std::optional<Failure> failure = {};
    std::promise<std::optional<Failure>> done = {};

    bool can_join(const Job& other) const;
  };
  // Some of a job's rows.
  struct Part {
    std::shared_ptr<Job> job;
    int first = 0;
    int rows = 0;
  };
  struct Flight {
    int slot = 0;
    int rows = 0;
    std::vector<Part> parts = {};
    BatchShape shape = {};
    HostBuffers buffers = {};
    std::optional<Failure> failure = {};
  };

  void drive();
  Flight take_batch();
  void launch(Flight& flight);
  void land(Flight& flight);

  std::unique_ptr<Device> device_;
  int next_slot_ = 0;
  std::mutex mutex_;
  std::condition_variable has_work_;
  std::deque<std::shared_ptr<Job>> waiting_;
  int64_t waiting_rows_ = 0;
  std::atomic<int64_t> unfinished_rows_ = 0;
  std::atomic<double> busy_seconds_ = 0;
  std::atomic<bool> is_shared_ = false;
  bool closing_ = false;
  std::thread owner_;
};

// The next of 8, 16, 32, 48, 64, 96, 128 and so on, but at most `max_batch`. A GPU library tunes
// itself for each size that it meets.
int padded_rows(int rows, int max_batch);

}  // namespace keima
