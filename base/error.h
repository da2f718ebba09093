#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

namespace keima {

// A failure whose message is one line for the user, naming the cause and the place.
class Error : public std::runtime_error {
 public:
  template <typename... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

// A wrong flag, key or value: exit status 2.
class UsageError : public Error {
 public:
  using Error::Error;
};

// Bytes that no Keima can have written, as opposed to a file that cannot be read just now.
class DamageError : public Error {
 public:
  using Error::Error;
};

class OutOfMemoryError : public Error {
 public:
  using Error::Error;
};

// An intact file that this version cannot read.
class NewerFormatError : public Error {
 public:
  using Error::Error;
};

}  // namespace keima
