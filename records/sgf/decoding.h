#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace keima {

// A file is decoded before it is parsed, because a character's second byte may be '\' or ']'.
struct DecodedSgf {
  std::string text;  // UTF-8, with lines that end in LF.
  // The games of a collection may differ in encoding. This has each stretch's warnings, by the
  // offset at which it starts.
  std::map<size_t, std::vector<std::string>> warnings;
};

DecodedSgf decode_sgf(std::string_view bytes);

}  // namespace keima
