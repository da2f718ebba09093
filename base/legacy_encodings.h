#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

// The encodings that Go records used before UTF-8, and how to tell them apart.
namespace keima {

struct LegacyEncoding {
  // Codes that are used about equally often.
  struct Block {
    uint16_t first = 0;
    uint16_t last = 0;
    int bits = 0;
  };

  std::string_view name;
  std::string_view iconv_name;  // Of Windows' superset, which is what files really hold.
  std::string_view aliases;     // In lower case, with no punctuation.
  uint8_t least_second_byte;    // Of the blocks; 0 if every character is one byte.
  std::array<Block, 5> blocks;
  std::string_view common_characters;
};

inline bool is_ascii(char c) { return static_cast<uint8_t>(c) < 0x80; }

// The more usual come first.
std::span<const LegacyEncoding> legacy_encodings();

// About how many bits the bytes beyond ASCII take as text of the encoding's language, so the right
// encoding gives the fewest. Gives nothing on reaching `limit`, or if the system lacks the
// encoding.
std::optional<int> surprise(std::string_view bytes, const LegacyEncoding& encoding, int limit);

}  // namespace keima
