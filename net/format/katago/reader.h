#pragma once

#include <cstdint>
#include <string_view>

#include "net/graph/model.h"

namespace keima::katago {

// Reads model versions 8 to 17, binary or text, packed or not. It keeps only the outputs that Keima
// uses. The Model is still to be validated.
Model read_network(std::string_view bytes, int64_t max_bytes);

}  // namespace keima::katago
