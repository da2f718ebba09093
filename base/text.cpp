#include "base/text.h"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <bit>
#include <cctype>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <numeric>
#include <utility>

namespace keima {
namespace {

constexpr std::string_view kSpace = " \t\r\n";

size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t replace = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replace, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

void append_utf8(std::string& text, uint32_t code) {
  const int tail = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
  const uint32_t lead = tail == 0 ? 0 : 0xff80U >> tail;
  text += static_cast<char>(lead | code >> (6 * tail));
  for (int i = tail - 1; i >= 0; --i) text += static_cast<char>(0x80 | (code >> (6 * i) & 0x3f));
}

std::string from_utf16(std::string_view bytes, bool big_endian) {
  const auto unit = [&](size_t i) {
    return static_cast<uint32_t>(static_cast<uint8_t>(bytes[i + !big_endian]) << 8 |
                                 static_cast<uint8_t>(bytes[i + big_endian]));
  };
  std::string text;
  for (size_t i = 0; i + 1 < bytes.size(); i += 2) {
    uint32_t code = unit(i);
    if (code >> 10 == 0x36 && i + 3 < bytes.size() && unit(i + 2) >> 10 == 0x37) {
      i += 2;
      code = 0x10000 + ((code & 0x3ff) << 10 | (unit(i) & 0x3ff));
    }
    const bool is_half_a_pair = code >> 11 == 0x1b;
    append_utf8(text, is_half_a_pair ? 0xfffd : code);
  }
  return text;
}

std::string composed(std::string_view text, int options) {
  utf8proc_uint8_t* bytes = nullptr;
  const utf8proc_ssize_t length =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &bytes,
                   static_cast<utf8proc_option_t>(options | UTF8PROC_STABLE | UTF8PROC_COMPOSE));
  const std::unique_ptr<void, void (*)(void*)> owner(bytes, std::free);
  return length < 0 ? std::string(text) : std::string(bytes, bytes + length);
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
}

std::string_view trim(std::string_view text) {
  const size_t first = text.find_first_not_of(kSpace);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kSpace) - first + 1);
}

std::vector<std::string> split_words(std::string_view text) {
  std::vector<std::string> words;
  while (!(text = trim(text)).empty()) {
    words.emplace_back(text.substr(0, text.find_first_of(kSpace)));
    text.remove_prefix(words.back().size());
  }
  return words;
}

std::string suggestion(std::string_view word, const std::vector<std::string>& choices) {
  // A key may also be right but for its section. A flag's dashes are no likeness.
  const auto last_part = [](std::string_view key) {
    key.remove_prefix(std::min(key.find_first_not_of('-'), key.size()));
    return key.substr(key.rfind('.') + 1);
  };
  const auto distance = [&](const std::string& choice) {
    return std::pair(edit_distance(last_part(word), last_part(choice)),
                     edit_distance(word, choice));
  };
  const auto nearest = std::ranges::min_element(choices, {}, distance);
  if (nearest == choices.end() || distance(*nearest).first > (last_part(word).size() + 2) / 3) {
    return "";
  }
  return fmt::format("; did you mean '{}'?", *nearest);
}

size_t utf8_length(std::string_view bytes) {
  const auto byte = [&](size_t i) { return static_cast<uint8_t>(bytes[i]); };
  if (byte(0) < 0x80) return 1;
  const size_t length = std::countl_one(byte(0));
  if (byte(0) < 0xc2 || length > std::min<size_t>(4, bytes.size())) return 0;
  uint32_t code = byte(0) & 0x7f >> length;
  for (size_t i = 1; i < length; ++i) {
    if (std::countl_one(byte(i)) != 1) return 0;
    code = code << 6 | (byte(i) & 0x3f);
  }
  const bool is_padded = length > 2 && code < (length == 3 ? 0x800 : 0x10000);
  return is_padded || code >> 11 == 0x1b || code > 0x10ffff ? 0 : length;
}

std::string to_utf8(std::string_view bytes) {
  if (bytes.starts_with("\xff\xfe")) return from_utf16(bytes.substr(2), false);
  if (bytes.starts_with("\xfe\xff")) return from_utf16(bytes.substr(2), true);
  if (bytes.starts_with("\xef\xbb\xbf")) bytes.remove_prefix(3);
  std::string as_utf8;
  bool is_damaged = false;
  bool has_wide_character = false;
  for (std::string_view rest = bytes; !rest.empty();) {
    const size_t length = utf8_length(rest);
    as_utf8 += length > 0 ? rest.substr(0, length) : "\ufffd";
    is_damaged |= length == 0;
    has_wide_character |= length > 1;
    rest.remove_prefix(std::max<size_t>(length, 1));
  }
  // Latin-1 hardly ever looks like UTF-8 by chance.
  if (!is_damaged || has_wide_character) return as_utf8;
  std::string text;
  for (const char byte : bytes) append_utf8(text, static_cast<uint8_t>(byte));
  return text;
}

std::string to_nfc(std::string_view text) { return composed(text, 0); }

std::string to_folded_nfc(std::string_view text) { return composed(text, UTF8PROC_CASEFOLD); }

std::string one_line(std::string_view text) {
  std::string line(text);
  std::ranges::replace_if(line, [](unsigned char c) { return std::iscntrl(c) != 0; }, ' ');
  return line;
}

std::string shell_quote(std::string_view word) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("_-./:=+,@").find(c) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return std::string(word);
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? "'\\''" : std::string(1, c);
  return quoted + "'";
}

std::string counted(int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string clock_text(double seconds) {
  const int64_t whole = std::llround(std::max(seconds, 0.0));
  if (whole < 3600) return fmt::format("{}:{:02}", whole / 60, whole % 60);
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

}  // namespace keima
