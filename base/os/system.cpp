#include "base/os/system.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <limits>
#include <mutex>
#include <system_error>
#include <thread>

#include "base/error.h"

namespace keima {
namespace {

// When the first stop signal came, in milliseconds, or 0.
std::atomic<int64_t> first_signal_time{0};
std::atomic<bool> are_signals_caught = false;
// The errno of the first write to stdout that failed, or 0.
std::atomic<int> output_failure = 0;

// SIGSTOP cannot be caught. So a heartbeat lets the running clock go only a little way ahead, and
// the time by which the next beat is late is taken off it.
constexpr std::chrono::milliseconds kBeatInterval{50};
constexpr double kLongestBeatSeconds = 0.25;
constexpr double kNoCeiling = std::numeric_limits<double>::infinity();
std::atomic<double> clock_ceiling = kNoCeiling;
std::atomic<double> suspended_seconds = 0;
std::mutex beat_mutex;
int heartbeats = 0;

double steady_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

// Adds `change` to the number of heartbeats.
void beat(int change) {
  const std::scoped_lock lock(beat_mutex);
  const double now = steady_seconds();
  suspended_seconds = std::max<double>(suspended_seconds, now - clock_ceiling);
  heartbeats += change;
  clock_ceiling = heartbeats > 0 ? now - suspended_seconds + kLongestBeatSeconds : kNoCeiling;
}

// A forked child has none of our threads, so its clock must not wait for them.
void free_clock_at_fork() {
  pthread_atfork([] { beat_mutex.lock(); }, [] { beat_mutex.unlock(); },
                 [] {
                   heartbeats = 0;
                   clock_ceiling = kNoCeiling;
                   beat_mutex.unlock();
                 });
}

void on_stop_signal(int signal) {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  const int64_t milliseconds = now.tv_sec * 1000 + now.tv_nsec / 1'000'000 + 1;
  int64_t first = 0;
  if (first_signal_time.compare_exchange_strong(first, milliseconds)) return;
  // Wrappers such as `timeout` deliver one request twice, so a quick repeat does not count.
  if (signal == SIGINT && milliseconds - first > 1000) _exit(128 + SIGINT);
}

// A container's share of the machine, which the affinity mask does not show.
std::optional<int> container_core_limit() {
  std::ifstream limit("/sys/fs/cgroup/cpu.max");
  int64_t quota = 0;
  int64_t period = 0;
  if (!(limit >> quota >> period) || quota <= 0 || period <= 0) return std::nullopt;
  return static_cast<int>((quota + period - 1) / period);
}

}  // namespace

int core_count() {
  cpu_set_t cores;
  const int count = sched_getaffinity(0, sizeof cores, &cores) == 0
                        ? CPU_COUNT(&cores)
                        : static_cast<int>(std::thread::hardware_concurrency());
  return std::max(1, std::min(count, container_core_limit().value_or(count)));
}

std::string cpu_name() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    const size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "unknown CPU";
}

int64_t peak_memory_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return int64_t{usage.ru_maxrss} * 1024;
}

bool nvidia_driver_present() {
  return access("/dev/nvidiactl", F_OK) == 0 || access("/usr/lib/wsl/lib/libcuda.so.1", F_OK) == 0;
}

std::filesystem::path executable_path() { return std::filesystem::read_symlink("/proc/self/exe"); }

std::optional<int> terminal_columns() {
  if (isatty(STDERR_FILENO) == 0) return std::nullopt;
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

double cpu_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

// In this order, a suspension or a beat between any two readings gives no leap.
double running_seconds() {
  const double ceiling = clock_ceiling;
  const double suspended = suspended_seconds;
  return std::min(steady_seconds() - suspended, ceiling);
}

struct SuspensionWatch::Heartbeat {
  std::jthread thread{[](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any stopped;
    while (!stopped.wait_for(lock, stop, kBeatInterval, [&] { return stop.stop_requested(); }))
      beat(0);
  }};
};

SuspensionWatch::SuspensionWatch() : heartbeat_(std::make_unique<Heartbeat>()) {
  static std::once_flag once;
  std::call_once(once, free_clock_at_fork);
  beat(1);
}

SuspensionWatch::~SuspensionWatch() { beat(-1); }

// `open` gives the lowest descriptor that is free.
void reserve_standard_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0)
      open("/dev/null", stream == STDERR_FILENO ? O_WRONLY : O_RDONLY);
  }
}

bool write_standard_output(std::string_view bytes) {
  while (output_failure == 0 && !bytes.empty()) {
    const ssize_t count = write(STDOUT_FILENO, bytes.data(), bytes.size());
    if (count >= 0) {
      bytes.remove_prefix(count);
    } else if (errno == EAGAIN) {
      pollfd output = {STDOUT_FILENO, POLLOUT, 0};
      poll(&output, 1, -1);
    } else if (errno != EINTR) {
      output_failure = errno;
    }
  }
  return output_failure == 0;
}

void require_standard_output() {
  if (output_failure != 0)
    throw Error("cannot write to stdout: {}", std::generic_category().message(output_failure));
}

bool read_standard_input(std::string& bytes, bool waits) {
  if (output_failure != 0) return false;
  pollfd input = {STDIN_FILENO, POLLIN, 0};
  if (poll(&input, 1, waits ? 500 : 0) <= 0) return true;
  std::array<char, 1 << 14> buffer;
  const ssize_t count = read(STDIN_FILENO, buffer.data(), buffer.size());
  if (count > 0) bytes.append(buffer.data(), count);
  return count > 0 || (count < 0 && (errno == EINTR || errno == EAGAIN));
}

void set_default_environment(const char* name, const char* value) { setenv(name, value, 0); }

void* load_library(const std::filesystem::path& library) {
  void* handle = dlopen(library.c_str(), RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
  if (handle == nullptr) throw Error("{}", dlerror());
  return handle;
}

void* load_function(const std::filesystem::path& library, const char* name) {
  void* function = dlsym(load_library(library), name);
  if (function == nullptr) throw Error("{}", dlerror());
  return function;
}

void catch_stop_signals() {
  are_signals_caught = true;
  struct sigaction action{};
  action.sa_handler = on_stop_signal;
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  // Under `nohup` a hang-up is ignored, and must stay so.
  struct sigaction hang_up{};
  sigaction(SIGHUP, nullptr, &hang_up);
  if (hang_up.sa_handler != SIG_IGN) sigaction(SIGHUP, &action, nullptr);
  // Ctrl-C also ends a `tee` that reads our output, which must not end us before we have saved.
  action.sa_handler = SIG_IGN;
  sigaction(SIGPIPE, &action, nullptr);
  // A limit on file size is then an error like a full disk.
  sigaction(SIGXFSZ, &action, nullptr);
}

bool catches_stop_signals() { return are_signals_caught; }

bool stop_requested() {
  return first_signal_time.load(std::memory_order_relaxed) != 0 || output_failure != 0;
}

}  // namespace keima
