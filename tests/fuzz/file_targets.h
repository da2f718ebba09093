#pragma once

#include <string>
#include <string_view>

// The readers of networks and of stored games, for mutation tests and the fuzzer.
namespace keima {

// A checksum, a stated length or compression would stop nearly every changed file before the parser
// sees it. So a file is changed in its unpacked form, and is then packed again.
struct FileTarget {
  // Both take any bytes.
  std::string (*unpack)(std::string_view file);
  std::string (*pack)(std::string_view unpacked);
  // Gives whether the reader got a network or a game from the file. A refusal is fine. This throws
  // std::logic_error if what was read does not survive being written and read again.
  bool (*exercise)(std::string_view file);
};

extern const FileTarget kSafetensorsTarget;
extern const FileTarget kKataGoTarget;
extern const FileTarget kShardTarget;
extern const FileTarget kUnfinishedTarget;

}  // namespace keima
