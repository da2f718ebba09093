#pragma once

#include "gtp/session.h"

namespace keima {

// Answers GTP version 2 until `quit` or the end of the input.
void serve_gtp(Session& session);

}  // namespace keima
