#pragma once

#include <string>
#include <string_view>

namespace keima {

struct DecodedText {
  std::string text;      // Valid UTF-8, without a byte-order mark.
  std::string encoding;  // What the bytes were read as.
  bool is_guess = false;
  int faults = 0;  // Damaged characters. Each has become U+FFFD.
};

// Whether the bytes are valid UTF-8 with no zero byte, which would be a sign of UTF-16.
bool is_utf8_text(std::string_view bytes);

// Counts the delimiters of a format that are intact in some decoded text.
using DelimiterCount = size_t (*)(std::string_view text);

// A byte-order mark decides the encoding, and then the name that the text states. Text with neither
// is UTF-8 if it is valid as such, and otherwise ICU detects its encoding.
DecodedText decode_text(std::string_view bytes, std::string_view stated = "",
                        DelimiterCount count_delimiters = nullptr);

// CR LF, LF CR and a lone CR become LF.
std::string with_plain_line_ends(std::string text);

}  // namespace keima
