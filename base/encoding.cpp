#include "base/encoding.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>
#include <climits>

#include "base/iconv_decoder.h"
#include "base/legacy_encodings.h"
#include "base/text.h"

namespace keima {
namespace {

constexpr std::string_view kUtf8Mark = "\xef\xbb\xbf";
constexpr std::string_view kLittleEndianMark = "\xff\xfe";
constexpr std::string_view kBigEndianMark = "\xfe\xff";
constexpr int kSampleBytes = 2048;
// What a stated encoding is spared in a comparison. See `surprise`.
constexpr int kStatedBits = 8;

bool has_utf16_mark(std::string_view bytes) {
  return bytes.starts_with(kLittleEndianMark) || bytes.starts_with(kBigEndianMark);
}

// In UTF-16, every other byte of ASCII is zero. Our formats start with ASCII, and are full of it.
std::string_view missing_utf16_mark(std::string_view bytes) {
  if (bytes.size() < 2 || (bytes[0] == 0) == (bytes[1] == 0)) return "";
  bytes = bytes.substr(0, kSampleBytes);
  std::array<size_t, 2> zeros = {};
  for (size_t i = 0; i < bytes.size(); ++i) zeros[i % 2] += bytes[i] == 0 ? 1 : 0;
  const auto [few, many] = std::minmax(zeros[0], zeros[1]);
  if (many <= bytes.size() / 8 || few > many / 4) return "";
  return zeros[1] > zeros[0] ? kLittleEndianMark : kBigEndianMark;
}

// Of a UTF-8 character that was cut short, or that has lost a byte to a '?'.
size_t broken_length(std::string_view bytes) {
  const auto ones = [](char c) { return std::countl_one(static_cast<uint8_t>(c)); };
  const std::string_view whole = bytes.substr(0, ones(bytes[0]) <= 4 ? ones(bytes[0]) : 1);
  size_t length = 1;
  bool has_tail = false;
  while (length < whole.size() && (ones(whole[length]) == 1 || whole[length] == '?')) {
    has_tail |= whole[length++] != '?';
  }
  return has_tail ? length : 1;
}

Utf8Text mend_utf8(std::string_view bytes) {
  Utf8Text mended;
  while (true) {
    size_t end = 0;
    while (const size_t length = end < bytes.size() ? utf8_length(bytes.substr(end)) : 0) {
      end += length;
    }
    mended.text += bytes.substr(0, end);
    if (end == bytes.size()) return mended;
    mended.text += "\ufffd";
    ++mended.faults;
    bytes.remove_prefix(end + broken_length(bytes.substr(end)));
  }
}

// On the scale of `surprise`.
int utf8_surprise(std::string_view bytes) {
  constexpr std::array kBitsByLength = {0, 0, 8, 10, 14};
  constexpr int kCutBits = 14;
  constexpr int kStrayBits = 24;
  int bits = 0;
  for (size_t length = 0; !bytes.empty();) {
    const bool follows_wide = length > 1;
    length = utf8_length(bytes);
    const size_t taken = length > 0 ? length : broken_length(bytes);
    bits += length > 0 ? kBitsByLength[length] : taken > 1 || follows_wide ? kCutBits : kStrayBits;
    bytes.remove_prefix(taken);
  }
  return bits;
}

// Enough to judge by. No encoding has a byte below '0' inside a character.
std::string_view sample_of(std::string_view bytes) {
  size_t end = 0;
  for (int wide = 0; end < bytes.size() && wide < 2 * kSampleBytes; ++end) {
    if (wide >= kSampleBytes && static_cast<uint8_t>(bytes[end]) < '0') break;
    wide += is_ascii(bytes[end]) ? 0 : 1;
  }
  return bytes.substr(0, end);
}

std::string bare_name(std::string_view name) {
  std::string bare = lower_case(name);
  std::erase_if(bare, [](unsigned char c) { return std::isalnum(c) == 0; });
  return bare;
}

const LegacyEncoding* find_legacy(const std::string& bare) {
  for (const LegacyEncoding& encoding : legacy_encodings()) {
    if (std::ranges::count(split_words(encoding.aliases), bare) > 0) return &encoding;
  }
  return nullptr;
}

// Null stands for UTF-8.
const LegacyEncoding* likeliest(std::string_view sample, bool states_utf8,
                                const LegacyEncoding* stated) {
  const LegacyEncoding* best = nullptr;
  int least = utf8_surprise(sample) - (states_utf8 ? kStatedBits : 0);
  if (const auto bits = stated == nullptr ? std::nullopt : surprise(sample, *stated, INT_MAX)) {
    // Programs write Latin-1 by default, but name another encoding only for a reason.
    const int trusted = (stated->least_second_byte == 0 ? *bits : *bits * 2 / 3) - kStatedBits;
    if (trusted < least) best = stated;
    least = std::min(least, trusted);
  }
  for (const LegacyEncoding& encoding : legacy_encodings()) {
    if (const std::optional<int> bits = surprise(sample, encoding, least)) {
      best = &encoding;
      least = *bits;
    }
  }
  return best;
}

// For an encoding whose language is not modelled. It must leave ASCII alone, since that is how its
// name was read.
std::optional<std::string> decode_exactly(std::string_view bytes, std::string_view encoding) {
  constexpr std::string_view kProbe = "(;AZ[az\\]+09])\n";
  // A slash would give iconv orders.
  if (encoding.find('/') != std::string_view::npos) return std::nullopt;
  IconvDecoder decoder(encoding);
  if (!decoder.is_available() || decoder.decode(kProbe).text != kProbe) return std::nullopt;
  const Utf8Text decoded = decoder.decode(bytes);
  return decoded.faults == 0 ? std::optional(mend_utf8(decoded.text).text) : std::nullopt;
}

}  // namespace

bool is_utf16(std::string_view bytes) {
  return has_utf16_mark(bytes) || !missing_utf16_mark(bytes).empty();
}

DecodedText decode_text(std::string_view bytes, std::string_view stated) {
  if (has_utf16_mark(bytes)) return {to_utf8(bytes), "UTF-16"};
  if (const std::string_view mark = missing_utf16_mark(bytes); !mark.empty()) {
    return {to_utf8(std::string(mark).append(bytes)), "UTF-16", true};
  }
  if (bytes.starts_with(kUtf8Mark)) stated = "UTF-8";
  while (bytes.starts_with(kUtf8Mark)) bytes.remove_prefix(kUtf8Mark.size());

  const std::string name = bare_name(stated);
  const bool states_utf8 = name == "utf8";
  const LegacyEncoding* legacy = find_legacy(name);
  Utf8Text utf8 = mend_utf8(bytes);
  const bool is_plain = std::ranges::all_of(bytes, is_ascii);
  // ISO 2022 is all escapes and ASCII.
  const bool is_not_utf8 = utf8.faults > 0 || (is_plain && name.starts_with("iso2022"));
  if (is_not_utf8 && !name.empty() && !states_utf8 && legacy == nullptr) {
    if (auto text = decode_exactly(bytes, stated)) return {std::move(*text), std::string(stated)};
  }
  if (is_plain) return {std::move(utf8.text), "ASCII"};

  // Only text with two bytes to a character is ever valid UTF-8 by chance.
  const bool in_doubt = utf8.faults > 0 || (legacy != nullptr && legacy->least_second_byte > 0);
  const LegacyEncoding* best =
      in_doubt ? likeliest(sample_of(bytes), states_utf8, legacy) : nullptr;
  if (best == nullptr) return {std::move(utf8.text), "UTF-8", !states_utf8, utf8.faults};
  Utf8Text decoded = IconvDecoder(best->iconv_name).decode(bytes);
  return {std::move(decoded.text), std::string(best->name), best != legacy, decoded.faults};
}

std::string with_plain_line_ends(std::string text) {
  size_t kept = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if ((c == '\r' && text[i + 1] == '\n') || (c == '\n' && text[i + 1] == '\r')) ++i;
    text[kept++] = c == '\r' ? '\n' : c;
  }
  text.resize(kept);
  return text;
}

}  // namespace keima
