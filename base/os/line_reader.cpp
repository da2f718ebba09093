#include "base/os/line_reader.h"

#include <utility>

namespace keima {
namespace {

constexpr size_t kReadAheadBytes = 1 << 20;

}  // namespace

std::optional<std::string> LineReader::next() {
  while (lines_.empty() && !has_ended_) read(true);
  if (lines_.empty()) return std::nullopt;
  std::string line = std::move(lines_.front());
  lines_.pop_front();
  waiting_bytes_ -= line.size() + 1;
  return line;
}

const std::deque<std::string>& LineReader::waiting() {
  if (!has_ended_ && waiting_bytes_ < kReadAheadBytes) read(false);
  return lines_;
}

void LineReader::read(bool waits) {
  const auto end_line = [&] {
    waiting_bytes_ += partial_.size() + 1;
    lines_.push_back(std::exchange(partial_, {}));
  };
  std::string bytes;
  has_ended_ = !source_(bytes, waits);
  for (const char c : bytes) {
    // UTF-16, as PowerShell writes it, puts these between a CR and its LF too.
    if (c == '\0') continue;
    const bool completes_line_end = std::exchange(follows_return_, c == '\r') && c == '\n';
    if (completes_line_end) continue;
    if (c == '\n' || c == '\r') {
      end_line();
    } else if (partial_.size() <= max_bytes_) {
      partial_ += c;
    }
  }
  if (has_ended_ && !partial_.empty()) end_line();
}

}  // namespace keima
