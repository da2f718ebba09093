#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "base/error.h"
#include "base/os/files.h"

// Work that is left to the system's own programs. They bring the system's certificates and proxy
// settings, and add nothing to the size of a release.
namespace keima {

// The server can send its file only from the start.
class CannotResumeError : public Error {
 public:
  using Error::Error;
};

// Runs curl, and gives `receive` the bytes of an http, https or file address from `offset` on.
// `receive` is also called a few times a second while nothing arrives, and may throw to end the
// transfer. A failed transfer is an Error with the cause, but not the address.
void read_url(const std::string& url, int64_t offset,
              const std::function<void(std::string_view)>& receive);

// Runs sha256sum, and gives 64 hexadecimal digits in lower case.
std::string sha256_of(const Path& file);

}  // namespace keima
