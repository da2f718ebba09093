#include "base/os/file_search.h"

#include <algorithm>
#include <set>
#include <utility>

#include "base/os/shared_files.h"

namespace keima {
namespace {

class FileSearch {
 public:
  explicit FileSearch(const std::function<bool(const Path&)>& is_wanted) : is_wanted_(is_wanted) {}

  std::vector<Path> search(const Path& root) {
    const Path real_root = real_path(root);
    enter(root, real_root);
    // Links wait their turn, so that a file's own path wins.
    while (!links_.empty()) {
      const Path link = std::move(links_.extract(links_.begin()).value());
      const Path target = real_path(link);
      std::error_code broken;
      if (!std::filesystem::is_directory(link, broken)) {
        if (!std::filesystem::is_other(link, broken)) add(link, target);
      } else if (!is_within(real_root, target) &&
                 !is_within(real_path(link.parent_path()), target)) {
        enter(link, target);
      }
    }
    std::ranges::sort(files_);
    return std::move(files_);
  }

 private:
  void enter(const Path& folder, const Path& real_folder) {
    if (!seen_.insert(real_folder.string()).second) return;
    std::error_code error;
    std::error_code gone;
    for (std::filesystem::directory_iterator entry(folder, error); entry != end(entry);
         entry.increment(error)) {
      const Path& path = entry->path();
      if (entry->is_symlink(gone)) {
        links_.insert(path);
      } else if (entry->is_directory(gone)) {
        enter(path, real_folder / path.filename());
      } else if (entry->is_regular_file(gone)) {
        add(path, real_folder / path.filename());
      }
    }
    // A folder may have been removed since it was listed.
    if (error && error != std::errc::no_such_file_or_directory)
      throw_file_error(error.value(), "read", folder);
  }

  void add(const Path& file, const Path& real_file) {
    // Copies made on macOS come with a hidden "._" twin of each file.
    if (file.filename().string().starts_with('.') || !is_wanted_(file)) return;
    if (seen_.insert(real_file.string()).second) files_.push_back(file);
  }

  const std::function<bool(const Path&)>& is_wanted_;
  std::set<std::string> seen_;
  std::set<Path> links_;
  std::vector<Path> files_;
};

}  // namespace

std::vector<Path> find_files(const Path& root, const std::function<bool(const Path&)>& is_wanted) {
  std::vector<Path> files;
  retry_if_stale(root, [&] {
    std::error_code error;
    const std::filesystem::file_status status = std::filesystem::status(root, error);
    if (error) throw_file_error(error.value(), "read", root);
    files = std::filesystem::is_directory(status) ? FileSearch(is_wanted).search(root)
                                                  : std::vector{root};
  });
  return files;
}

Path real_path(const Path& path) {
  std::error_code error;
  const Path real =
      std::filesystem::weakly_canonical(std::filesystem::absolute(path, error), error);
  if (error) return path;
  return real.has_filename() ? real : real.parent_path();
}

bool is_within(const Path& path, const Path& folder) {
  return std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first ==
         folder.end();
}

}  // namespace keima
