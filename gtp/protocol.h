#pragma once

#include <iosfwd>

#include "gtp/engine.h"

namespace keima {

// Answers GTP version 2 until `quit` or the end of the input.
void serve_gtp(Engine& engine, std::istream& input, std::ostream& output);

}  // namespace keima
