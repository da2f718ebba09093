#pragma once

#include <functional>

#include "gtp/session.h"

namespace keima {

// Answers the commands with which a client gets to know an engine, such as `name`, since some
// clients give up on one that is silent. It returns once `is_loaded` gives true, or another command
// comes next. `is_loaded` should wait for a moment. It gives false if the client has quit or gone.
bool answer_introductions(Session& session, const std::function<bool()>& is_loaded);

// Answers GTP version 2 until `quit` or the end of the input.
void serve_gtp(Session& session);

}  // namespace keima
