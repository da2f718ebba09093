#include "net/backend/pytorch_package.h"

#include <cstdlib>
#include <string>
#include <string_view>

#include "base/error.h"
#include "base/text.h"

namespace keima {
namespace {

constexpr int64_t kMaxVersionFileBytes = 1 << 20;
constexpr const char* kRemedy = "pip install 'keima[train]'";

// Such as "2.11.0+cu130".
std::string read_version(const Path& file) {
  constexpr std::string_view kBefore = "__version__ = '";
  const std::string text = read_file(file, kMaxVersionFileBytes);
  const size_t at = text.find(kBefore);
  if (at == std::string::npos) throw Error("{} gives no version of PyTorch", file.string());
  const size_t start = at + kBefore.size();
  return text.substr(start, text.find('\'', start) - start);
}

}  // namespace

std::optional<Path> libtorch_of_pytorch(const Path& program_folder) {
  const Path wanted_file = program_folder / "pytorch-version";
  if (!std::filesystem::exists(wanted_file)) return std::nullopt;
  const std::string wanted(trim(read_file(wanted_file, kMaxVersionFileBytes)));

  const char* named = std::getenv("KEIMA_PYTORCH");
  const bool is_named = named != nullptr && *named != '\0';
  const Path package =
      is_named ? Path(named) : program_folder.parent_path().parent_path() / "torch";
  if (!std::filesystem::exists(package / "version.py")) {
    if (is_named) throw Error("KEIMA_PYTORCH is {}, which is not PyTorch's folder", named);
    throw Error("this needs PyTorch {}, which is not installed: {}", wanted, kRemedy);
  }
  // LibTorch's binary interface changes with every minor version.
  const std::string found = read_version(package / "version.py");
  if (!found.starts_with(wanted + ".")) {
    throw Error("this needs PyTorch {0}, but {1} is {2}: pip install 'torch=={0}.*'", wanted,
                package.string(), found);
  }
  return package / "lib" / "libtorch.so";
}

}  // namespace keima
