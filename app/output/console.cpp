#include "app/output/console.h"

#include <spdlog/sinks/base_sink.h>
#include <spdlog/sinks/basic_file_sink.h>
#include <spdlog/spdlog.h>

#include <atomic>
#include <cstdio>
#include <mutex>
#include <nlohmann/json.hpp>
#include <sstream>

#include "base/error.h"
#include "base/os/system.h"
#include "base/text.h"

namespace keima {
namespace {

constexpr double kLiveSeconds = 0.2;
constexpr double kPlainSeconds = 10;

// There is one terminal, so this is one flag.
std::atomic<bool> live_line_showing = false;

std::once_flag log_has_failed;
std::string log_failure;

void write_error_stream(const std::string& text) { std::fputs(text.c_str(), stderr); }

void erase_live_line() {
  if (live_line_showing.exchange(false)) write_error_stream("\r\x1b[K");
}

class ConsoleSink final : public spdlog::sinks::base_sink<std::mutex> {
 protected:
  void sink_it_(const spdlog::details::log_msg& message) override {
    const char* prefix = "";
    if (message.level == spdlog::level::warn) prefix = "keima: warning: ";
    if (message.level >= spdlog::level::err) prefix = "keima: error: ";
    erase_live_line();
    write_error_stream(prefix + one_line({message.payload.data(), message.payload.size()}) + "\n");
  }
  void flush_() override { std::fflush(stderr); }
};

class StandardOutputBuffer final : public std::stringbuf {
 protected:
  int sync() override {
    const bool is_written = write_standard_output(view());
    str("");
    return is_written ? 0 : -1;
  }
};

}  // namespace

void start_logging() {
  const auto console = std::make_shared<ConsoleSink>();
  console->set_level(spdlog::level::info);
  spdlog::set_default_logger(std::make_shared<spdlog::logger>("keima", console));
  spdlog::set_level(spdlog::level::debug);
  spdlog::flush_on(spdlog::level::debug);
}

void log_to_file(const Path& path) {
  const auto file = std::make_shared<spdlog::sinks::basic_file_sink_mt>(path.string());
  file->set_pattern("%Y-%m-%d %H:%M:%S %l: %v");
  // Work goes on without its log, and the failure is reported at the end, if no other is.
  spdlog::default_logger()->set_error_handler([](const std::string& cause) {
    std::call_once(log_has_failed, [&] { log_failure = cause; });
  });
  spdlog::default_logger()->sinks().push_back(file);
}

void require_output_written() {
  require_standard_output();
  if (!log_failure.empty()) throw Error("cannot write the log: {}", log_failure);
}

std::ostream& standard_output() {
  static StandardOutputBuffer buffer;
  static std::ostream stream(&buffer);
  return stream;
}

void print_line(std::string_view line) {
  erase_live_line();
  write_standard_output(std::string(line) + '\n');
  if (!catches_stop_signals()) require_standard_output();
}

void print_json(const nlohmann::ordered_json& json) {
  print_line(json.dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace));
}

std::string games_progress(int64_t played, int64_t total, double seconds) {
  std::string count = fmt::format("{} of {}", played, counted(total, "game"));
  if (played == 0) return count;
  return clock_text(seconds * static_cast<double>(total - played) / static_cast<double>(played)) +
         " left, " + count;
}

ProgressLine::ProgressLine() : live_(terminal_columns().has_value()), next_due_(live_ ? 0 : 1) {}

ProgressLine::~ProgressLine() { erase_live_line(); }

void ProgressLine::update(const std::function<std::string()>& text) {
  if (clock_.seconds() < next_due_) return;
  next_due_ = clock_.seconds() + (live_ ? kLiveSeconds : kPlainSeconds);
  if (!live_) return write_error_stream(text() + "\n");
  // A line that wraps cannot be redrawn.
  std::string line = text();
  const size_t width = terminal_columns().value_or(80) - 1;
  if (line.size() > width) line.resize(std::min(line.rfind(", ", width), width));
  write_error_stream("\r" + line + "\x1b[K");
  live_line_showing = true;
}

std::string short_count(double count) {
  if (count < 1e3) return fmt::format("{:.0f}", count);
  if (count < 1e6) return fmt::format("{:.{}f}k", count / 1e3, count < 1e4 ? 1 : 0);
  return fmt::format("{:.1f}M", count / 1e6);
}

}  // namespace keima
