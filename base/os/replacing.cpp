#include "base/os/replacing.h"

#include "base/error.h"

namespace keima {

void require_replaceable(const Path& path, bool force, std::string_view purpose,
                         const std::function<bool()>& is_ours) {
  if (force || !std::filesystem::is_regular_file(path) || is_ours()) return;
  throw Error("{} exists, and is not {}. Choose another name, or give --force to replace it",
              path.string(), purpose);
}

}  // namespace keima
