#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

// Calls to the operating system, other than for files.
namespace keima {

// The cores that this process may use.
int core_count();
std::string cpu_name();
int64_t peak_memory_bytes();
bool nvidia_driver_present();
std::filesystem::path executable_path();
// The width of the terminal on stderr, or nothing if stderr is not one.
std::optional<int> terminal_columns();

double cpu_seconds();
// A steady clock, less the suspensions that a SuspensionWatch has seen.
double running_seconds();

// While one exists, time in which the process does not run, as after Ctrl-Z or SIGSTOP or in a
// frozen container, is left out of `running_seconds`, but for a quarter of a second each time.
class SuspensionWatch {
 public:
  SuspensionWatch();
  SuspensionWatch(const SuspensionWatch&) = delete;
  SuspensionWatch& operator=(const SuspensionWatch&) = delete;
  ~SuspensionWatch();

 private:
  struct Heartbeat;
  std::unique_ptr<Heartbeat> heartbeat_;
};

// Takes the descriptor of each standard stream that is closed, or else the next file would get it.
// Writing to a closed stdout still fails.
void reserve_standard_streams();
// A LineReader's source. It ends once stdout has failed, since nothing could be answered.
bool read_standard_input(std::string& bytes, bool waits);
// Unbuffered. False if this write or an earlier one has failed.
bool write_standard_output(std::string_view bytes);
// Throws if one has.
void require_standard_output();

// Sets an environment variable unless the user has.
void set_default_environment(const char* name, const char* value);
// Loads a shared library, for good. Later ones that need a library of its name get this one.
void* load_library(const std::filesystem::path& library);
// The same, and finds a function in it.
void* load_function(const std::filesystem::path& library, const char* name);

// From now on Ctrl-C, SIGTERM and SIGHUP ask for a stop. Ctrl-C again, later, ends the process.
void catch_stop_signals();
bool catches_stop_signals();
// After such a signal, or a failed write to stdout.
bool stop_requested();

}  // namespace keima
