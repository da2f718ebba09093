#include "net/backend/device_queue.h"

#include <algorithm>
#include <bit>
#include <chrono>
#include <utility>

#include "base/error.h"

namespace keima {
namespace {

template <typename Value>
void copy_rows(std::span<const Value> from, size_t from_row, std::span<Value> to, size_t to_row,
               size_t rows, size_t row_size) {
  std::ranges::copy(from.subspan(from_row * row_size, rows * row_size),
                    to.subspan(to_row * row_size).begin());
}

}  // namespace

int padded_rows(int rows, int max_batch) {
  const auto power = static_cast<int>(std::bit_ceil(static_cast<unsigned>(std::max(rows, 8))));
  return std::min(power > 32 && rows <= power / 4 * 3 ? power / 4 * 3 : power, max_batch);
}

std::optional<DeviceQueue::Failure> DeviceQueue::Failure::of(const std::function<void()>& work) {
  try {
    work();
    return std::nullopt;
  } catch (const OutOfMemoryError& error) {
    return Failure{error.what(), true};
  } catch (const std::exception& error) {
    return Failure{error.what()};
  }
}

void DeviceQueue::Failure::raise() const {
  if (is_out_of_memory) throw OutOfMemoryError("{}", message);
  throw Error("{}", message);
}

bool DeviceQueue::Job::can_join(const Job& other) const {
  const InputRows& ours = inference->input;
  const InputRows& theirs = other.inference->input;
  return network == other.network && ours.width == theirs.width && ours.height == theirs.height;
}

DeviceQueue::DeviceQueue(std::unique_ptr<Device> device)
    : device_(std::move(device)), owner_([this] { drive(); }) {}

DeviceQueue::~DeviceQueue() {
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
  }
  has_work_.notify_one();
  owner_.join();
}

std::future<void> DeviceQueue::submit(const DeviceNetwork& network, Inference& inference,
                                      int max_batch) {
  auto job = std::make_shared<Job>(Job{&network, &inference, max_batch});
  std::future<void> done =
      std::async(std::launch::deferred, [outcome = job->done.get_future()]() mutable {
        if (const std::optional<Failure> failure = outcome.get()) failure->raise();
      });
  unfinished_rows_ += inference.input.count;
  {
    const std::scoped_lock lock(mutex_);
    waiting_.push_back(std::move(job));
    waiting_rows_ += inference.input.count;
  }
  has_work_.notify_one();
  return done;
}

void DeviceQueue::drive() {
  std::deque<Flight> flights;
  for (std::unique_lock lock(mutex_);; lock.lock()) {
    if (flights.empty()) {
      has_work_.wait(lock, [&] { return closing_ || !waiting_.empty(); });
      if (waiting_.empty()) return;
    }
    // A smaller batch than the one in flight would do better to wait for more rows.
    if (flights.empty() ||
        (!is_shared_ && flights.size() < Device::kSlots && waiting_rows_ >= flights.back().rows)) {
      flights.push_back(take_batch());
      lock.unlock();
      launch(flights.back());
    } else {
      lock.unlock();
      const double busy_before = busy_seconds_;
      land(flights.front());
      flights.pop_front();
      if (is_shared_ && flights.empty())
        std::this_thread::sleep_for(std::chrono::duration<double>(busy_seconds_ - busy_before));
    }
  }
}

// The oldest job, and as many rows as fit of the others that can share its batch.
DeviceQueue::Flight DeviceQueue::take_batch() {
  Flight flight{std::exchange(next_slot_, (next_slot_ + 1) % Device::kSlots)};
  for (const std::shared_ptr<Job>& job : waiting_) {
    const int rows =
        std::min(job->inference->input.count - job->rows_taken, job->max_batch - flight.rows);
    if (rows <= 0 || !job->can_join(*waiting_.front())) continue;
    flight.parts.push_back({job, job->rows_taken, rows});
    job->rows_taken += rows;
    flight.rows += rows;
  }
  std::erase_if(waiting_,
                [](const auto& job) { return job->rows_taken == job->inference->input.count; });
  waiting_rows_ -= flight.rows;
  return flight;
}

void DeviceQueue::launch(Flight& flight) {
  const Job& first = *flight.parts.front().job;
  const InputRows& sample = first.inference->input;
  flight.shape = {sample.width, sample.height, padded_rows(flight.rows, first.max_batch), 0};
  for (const Part& part : flight.parts) flight.shape.outputs |= part.job->inference->wanted;
  flight.failure = Failure::of([&] {
    const HostBuffers& buffers = flight.buffers =
        device_->prepare(flight.slot, *first.network, flight.shape);
    const size_t words = buffers.planes.size() / flight.shape.rows;
    const size_t globals = buffers.globals.size() / flight.shape.rows;
    int row = 0;
    for (const Part& part : flight.parts) {
      const InputRows& input = part.job->inference->input;
      copy_rows<uint32_t>(input.planes, part.first, buffers.planes, row, part.rows, words);
      copy_rows<float>(input.globals, part.first, buffers.globals, row, part.rows, globals);
      row += part.rows;
    }
    std::ranges::fill(buffers.planes.subspan(row * words), 0);
    std::ranges::fill(buffers.globals.subspan(row * globals), 0);
    device_->launch(flight.slot);
  });
}

void DeviceQueue::land(Flight& flight) {
  if (!flight.failure)
    flight.failure = Failure::of([&] { busy_seconds_ += device_->wait(flight.slot); });
  unfinished_rows_ -= flight.rows;
  int row = 0;
  for (const Part& part : flight.parts) {
    Job& job = *part.job;
    Inference& inference = *job.inference;
    if (flight.failure) job.failure = flight.failure;
    for (size_t i = 0; i < flight.buffers.outputs.size() && !job.failure; ++i) {
      const size_t row_size =
          contains(inference.wanted, i) ? flight.buffers.outputs[i].size() / flight.shape.rows : 0;
      inference.outputs[i].resize(inference.input.count * row_size);
      copy_rows<float>(flight.buffers.outputs[i], row, inference.outputs[i], part.first, part.rows,
                       row_size);
    }
    row += part.rows;
    // Its owner may free it once told, so even a failed job waits for its last rows.
    job.rows_done += part.rows;
    if (job.rows_done == inference.input.count) job.done.set_value(job.failure);
  }
}

}  // namespace keima
