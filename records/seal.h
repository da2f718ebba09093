#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/os/files.h"
#include "records/sgf/tree.h"

// How Keima knows a record that it wrote for some purpose, and that nobody has changed since.
namespace keima {

// The tree's text, with a checksum of it and of the purpose added to the version in AP.
std::string sealed_text(SgfTree tree, std::string_view purpose);

struct SealedFile {
  std::vector<SgfTree> games;  // Those whose seal is for the purpose, and is intact.
  bool is_whole = false;       // The file holds nothing else.
};

// A file that is absent or cannot be parsed is not whole.
SealedFile read_sealed(const Path& path, std::string_view purpose);

// Whether the file is empty, or holds this text of Keima's but for versions, seals and line ends.
bool holds_nothing_but(const Path& path, std::string_view text);

}  // namespace keima
