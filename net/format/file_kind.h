#pragma once

#include <cstdint>
#include <string_view>

namespace keima {

enum class FileKind : uint8_t { safetensors, katago };

// Goes by a file's first bytes. For what people download in place of a network, it throws an Error
// that says what that is.
FileKind kind_of_network(std::string_view bytes);

}  // namespace keima
