#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <string>

#include "net/features/evaluation.h"

namespace keima {

// What a game record says of the search behind a move.
inline std::string move_comment(const Value& black, int64_t visits) {
  return fmt::format("Black's win rate {:.1f}%, lead {:+.1f}, {} visits", 100 * black.winrate(),
                     black.score, visits);
}

}  // namespace keima
