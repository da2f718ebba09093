#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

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
// A LineReader's source.
bool read_standard_input(std::string& bytes, bool waits);

// Sets an environment variable unless the user has.
void set_default_environment(const char* name, const char* value);
// Loads a shared library, for good. Later ones that need a library of its name get this one.
void* load_library(const std::filesystem::path& library);
// The same, and finds a function in it.
void* load_function(const std::filesystem::path& library, const char* name);

// From now on Ctrl-C, SIGTERM and SIGHUP ask for a stop. Ctrl-C again, later, ends the process.
void catch_stop_signals();
bool stop_requested();

}  // namespace keima
