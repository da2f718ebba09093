#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <iosfwd>
#include <mutex>
#include <string>

namespace keima {

// Lines on their way to a client. No thread but the writer ever waits for the client to read.
class Outbox {
 public:
  explicit Outbox(int64_t max_bytes) : max_bytes_(max_bytes) {}

  // It takes a line even when it is full.
  void push(std::string line);
  bool is_full() const { return waiting_bytes() > max_bytes_; }
  int64_t waiting_bytes() const;
  int64_t lines_written() const;
  // No more will be pushed.
  void close();
  // Writes until it is closed and empty, and calls `on_room` whenever it stops being full. Throws
  // if a write fails.
  void write_to(std::ostream& output, const std::function<void()>& on_room);

 private:
  int64_t max_bytes_;
  mutable std::mutex mutex_;
  std::condition_variable has_changed_;
  std::deque<std::string> lines_;
  int64_t waiting_bytes_ = 0;
  int64_t lines_written_ = 0;
  bool is_closed_ = false;
};

}  // namespace keima
