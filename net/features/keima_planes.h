#pragma once

#include <cstdint>
#include <span>

#include "core/position.h"
#include "core/symmetry.h"

namespace keima {

// Writes KeimaEncoder's planes, except those of the recent moves. The tactics are the planes that
// "keima-2" has beyond "keima-1". They hold what takes a small network many layers to see.
void encode_board(const Position& position, bool with_tactics, Symmetry symmetry,
                  std::span<uint32_t> planes);

}  // namespace keima
