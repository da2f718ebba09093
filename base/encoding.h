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

bool is_utf16(std::string_view bytes);

// Trusts a byte-order mark, then the encoding that the text is said to have unless the bytes speak
// clearly against it, and otherwise takes the likeliest of UTF-8, UTF-16 and the legacy encodings.
DecodedText decode_text(std::string_view bytes, std::string_view stated = "");

// CR LF, LF CR and a lone CR become LF.
std::string with_plain_line_ends(std::string text);

}  // namespace keima
