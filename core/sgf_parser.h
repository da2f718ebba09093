#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "core/sgf_tree.h"

namespace keima {

// The limits of one game.
constexpr int kMaxSgfNodes = 1'000'000;
constexpr int kMaxSgfValues = 2'000'000;
constexpr int kMaxSgfValueBytes = 1 << 20;

using SgfTreeVisitor = std::function<void(SgfTree)>;

// Visits each game in a file's bytes, holding only one at a time. Text around the games is skipped.
// Throws "line N: …".
void parse_sgf_trees(std::string_view bytes, const SgfTreeVisitor& visit);

}  // namespace keima
