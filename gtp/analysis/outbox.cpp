#include "gtp/analysis/outbox.h"

#include <cerrno>
#include <ostream>
#include <system_error>

#include "base/error.h"

namespace keima {

void Outbox::push(std::string line) {
  const std::scoped_lock lock(mutex_);
  waiting_bytes_ += std::ssize(line);
  lines_.push_back(std::move(line));
  has_changed_.notify_one();
}

int64_t Outbox::waiting_bytes() const {
  const std::scoped_lock lock(mutex_);
  return waiting_bytes_;
}

int64_t Outbox::lines_written() const {
  const std::scoped_lock lock(mutex_);
  return lines_written_;
}

void Outbox::close() {
  const std::scoped_lock lock(mutex_);
  is_closed_ = true;
  has_changed_.notify_one();
}

void Outbox::write_to(std::ostream& output, const std::function<void()>& on_room) {
  for (;;) {
    std::unique_lock lock(mutex_);
    has_changed_.wait(lock, [&] { return is_closed_ || !lines_.empty(); });
    if (lines_.empty()) return;
    const std::string line = std::move(lines_.front());
    lines_.pop_front();
    lock.unlock();
    if (!(output << line << '\n' << std::flush))
      throw Error("cannot write to stdout: {}", std::generic_category().message(errno));
    lock.lock();
    const bool was_full = waiting_bytes_ > max_bytes_;
    waiting_bytes_ -= std::ssize(line);
    ++lines_written_;
    const bool has_made_room = was_full && waiting_bytes_ <= max_bytes_;
    lock.unlock();
    if (has_made_room) on_room();
  }
}

}  // namespace keima
