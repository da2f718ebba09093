#pragma once

#include <functional>
#include <string_view>

#include "base/os/files.h"

namespace keima {

// Throws unless the path is free, `force` is set, or `is_ours` finds that Keima wrote the file for
// the same purpose. `purpose` completes "it is not …", as in "a report of Keima's".
void require_replaceable(const Path& path, bool force, std::string_view purpose,
                         const std::function<bool()>& is_ours);

}  // namespace keima
