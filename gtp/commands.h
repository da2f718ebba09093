#pragma once

#include <span>
#include <string>
#include <string_view>

#include "gtp/engine.h"

namespace keima {

// Gives the reply, or throws an Error whose message is the failure's.
std::string run_gtp_command(Engine& engine, std::string_view name,
                            std::span<const std::string> arguments);

}  // namespace keima
