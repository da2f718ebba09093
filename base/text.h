#pragma once

#include <charconv>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace keima {

std::string lower_case(std::string_view text);
std::string_view trim(std::string_view text);
std::vector<std::string> split_words(std::string_view text);

// The number, if the whole text is one.
template <typename Number>
std::optional<Number> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

// "; did you mean 'X'?" for the choice nearest a mistyped word, or "" if none is near.
std::string suggestion(std::string_view word, const std::vector<std::string>& choices);

// Of the character that the bytes start with, or 0 if that is not UTF-8. They may not be empty.
size_t utf8_length(std::string_view bytes);
// UTF-8 without a byte-order mark, from UTF-8, UTF-16 or, failing those, Latin-1.
std::string to_utf8(std::string_view bytes);
// Unicode's form NFC, in which a name is compared however its accents were typed. Bytes that are
// not UTF-8 stay as they are.
std::string to_nfc(std::string_view text);
// The same with the case of every script's letters folded.
std::string to_folded_nfc(std::string_view text);

// Control characters become spaces, so that users' text cannot break a line or drive a terminal.
std::string one_line(std::string_view text);
// One word for a POSIX shell.
std::string shell_quote(std::string_view word);
// To the nearest 1 / scale, so that it prints with few digits.
inline double rounded(double x, double scale) { return std::round(x * scale) / scale + 0.0; }
// "1 game" or "2 games".
std::string counted(int64_t count, std::string_view noun);
// "4:05" or "1:04:05".
std::string clock_text(double seconds);

}  // namespace keima
