#pragma once

#include <functional>
#include <iosfwd>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "base/os/files.h"
#include "base/stopwatch.h"

namespace keima {

// Sends the log to stderr, one line a message.
void start_logging();
// From now on the log also goes to a file, debug messages included.
void log_to_file(const Path& path);

// Throws if a write to stdout or to the log's file has failed.
void require_output_written();

// Results go to stdout, and nothing else does. A failed write throws, but a command that catches
// stop signals is asked to stop instead, so that it saves its work before it fails.
void print_line(std::string_view line);
// For protocols. It writes when it is flushed, and goes bad if that fails.
std::ostream& standard_output();
// Prints one line of --json output. Text that is not UTF-8, such as a file's name, is mended.
void print_json(const nlohmann::ordered_json& json);

// "3:20 left, 51 of 200 games", by the pace so far.
std::string games_progress(int64_t played, int64_t total, double seconds);

// One line on stderr that is redrawn in place. Where stderr is no terminal, it is a plain line
// every few seconds.
class ProgressLine {
 public:
  ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  // Cheap to call often, as it asks for the text only when that is due.
  void update(const std::function<std::string()>& text);

 private:
  bool live_;
  Stopwatch clock_;
  double next_due_;
};

// "950", "3.8k", "38k" or "1.2M".
std::string short_count(double count);

}  // namespace keima
