#pragma once

#include <optional>

#include "base/os/files.h"

namespace keima {

// A program that pip installed takes LibTorch from the user's PyTorch: the one in $KEIMA_PYTORCH,
// or else the one beside its own package. Throws if that is absent or of another version. Gives
// nothing for other programs, whose Torch library knows where LibTorch is.
std::optional<Path> libtorch_of_pytorch(const Path& program_folder);

}  // namespace keima
