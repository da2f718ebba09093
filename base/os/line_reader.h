#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <string>

namespace keima {

// Lines of input, which can be looked for without waiting.
class LineReader {
 public:
  // Appends some bytes, which may be none. If it `waits`, that is for a moment. False at the end of
  // the input.
  using Source = std::function<bool(std::string& bytes, bool waits)>;

  // A longer line is cut just past `max_bytes`.
  LineReader(Source source, size_t max_bytes) : source_(std::move(source)), max_bytes_(max_bytes) {}

  // Without its line end, which may be LF, CRLF or CR. Nothing at the end of the input.
  std::optional<std::string> next();
  // The whole lines that have come and have not been taken.
  const std::deque<std::string>& waiting();
  // Whether `next` would return at once.
  bool is_ready() { return !waiting().empty() || has_ended_; }

 private:
  void read(bool waits);

  Source source_;
  size_t max_bytes_;
  std::deque<std::string> lines_;
  size_t waiting_bytes_ = 0;
  std::string partial_;
  bool follows_return_ = false;
  bool has_ended_ = false;
};

}  // namespace keima
