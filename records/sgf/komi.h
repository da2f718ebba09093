#pragma once

#include <optional>
#include <string>
#include <vector>

#include "records/sgf/tree.h"

namespace keima {

// KM, or else the root's KO, where Sina and the Nihon Ki-in put it. Null if the node has neither.
const SgfProperty* find_komi(const SgfNode& node);

// In points, whatever the habits of the program that wrote `root`. Adds a warning for a guess, and
// for a value that it cannot read.
std::optional<float> read_komi(const SgfProperty& komi, const SgfNode& root,
                               std::vector<std::string>* warnings = nullptr);

}  // namespace keima
