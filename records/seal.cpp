#include "records/seal.h"

#include <algorithm>

#include "base/build_info.h"
#include "base/encoding.h"
#include "base/error.h"
#include "base/random.h"
#include "records/sgf/parser.h"
#include "records/sgf/writer.h"

namespace keima {
namespace {

// A review is several times as large as the file that it is of.
constexpr int64_t kMaxSealedBytes = 1 << 30;

std::string seal_of(SgfTree tree, std::string_view purpose) {
  tree.root().set("AP", std::string(purpose));
  return fmt::format("+{:016x}", hash_text(sgf_text(tree)));
}

std::string without_versions(std::string_view text) {
  constexpr std::string_view kProgram = "AP[Keima:";
  std::string kept;
  for (size_t at = 0; (at = text.find(kProgram)) != std::string_view::npos;) {
    kept += text.substr(0, at);
    text.remove_prefix(std::min(text.find(']', at), text.size()));
  }
  return kept.append(text);
}

}  // namespace

std::string sealed_text(SgfTree tree, std::string_view purpose) {
  tree.root().set("AP", fmt::format("Keima:{}{}", version(), seal_of(tree, purpose)));
  return sgf_text(tree);
}

SealedFile read_sealed(const Path& path, std::string_view purpose) {
  SealedFile file;
  try {
    if (std::error_code absent; !std::filesystem::is_regular_file(path, absent)) return file;
    const std::string bytes = read_file(path, kMaxSealedBytes);
    std::string sealed;
    parse_sgf_trees(bytes, [&](SgfTree tree) {
      const SgfProperty* program = tree.root().find("AP");
      if (program == nullptr || !program->value().ends_with(seal_of(tree, purpose))) return;
      sealed += sgf_text(tree);
      file.games.push_back(std::move(tree));
    });
    file.is_whole = sealed == with_plain_line_ends(bytes);
  } catch (const Error&) {
    file.is_whole = false;
  }
  return file;
}

bool holds_nothing_but(const Path& path, std::string_view text) {
  if (std::filesystem::file_size(path) > 2 * text.size()) return false;
  const std::string held = with_plain_line_ends(read_file(path, kMaxSealedBytes));
  return held.empty() || without_versions(held) == without_versions(text);
}

}  // namespace keima
