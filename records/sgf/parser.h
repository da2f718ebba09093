#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "records/sgf/tree.h"

namespace keima {

// The limits of one game.
constexpr int kMaxSgfNodes = 1'000'000;
constexpr int kMaxSgfValues = 2'000'000;
constexpr int kMaxSgfValueBytes = 1 << 20;
// The limits of a file, and of the records in an archive.
constexpr int kMaxSgfGames = 100'000;
constexpr int64_t kMaxUnpackedBytes = 256 << 20;

using SgfTreeVisitor = std::function<void(SgfTree)>;

// Visits each game in a file's bytes, holding only one at a time. The bytes tell their own format:
// SGF, GIB, NGF, UGF, or a zip archive of those. Text around SGF games is skipped. Throws
// "line N: …", after the member's name in an archive.
void parse_sgf_trees(std::string_view bytes, const SgfTreeVisitor& visit,
                     int64_t max_unpacked_bytes = kMaxUnpackedBytes);

}  // namespace keima
