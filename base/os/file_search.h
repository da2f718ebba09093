#pragma once

#include <functional>
#include <vector>

#include "base/os/files.h"

namespace keima {

// The files under a folder whose names are wanted, sorted, but for hidden ones. Links are followed,
// and a file that can be reached in several ways comes once, by its own path if that is among them.
// A broken link is listed, so that reading it reports it. A file gives itself.
std::vector<Path> find_files(const Path& root, const std::function<bool(const Path&)>& is_wanted);

// With links resolved, as far as the path exists.
Path real_path(const Path& path);
// Whether the path is the folder or lies under it, going by their names alone.
bool is_within(const Path& path, const Path& folder);

}  // namespace keima
