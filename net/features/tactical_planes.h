#pragma once

#include "net/features/stone_planes.h"

namespace keima {

// Adds the planes that "keima-2" has beyond "keima-1", whose own must be marked already. They hold
// what takes a small network many layers to see.
void mark_tactics(const Position& position, Planes& planes);

}  // namespace keima
