#include "base/encoding.h"

#include <unicode/ucnv.h>
#include <unicode/ucnv_cb.h>
#include <unicode/ucsdet.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "base/error.h"
#include "base/text.h"

namespace keima {
namespace {

constexpr std::string_view kByteOrderMark = "\ufeff";
constexpr size_t kComparedBytes = 1 << 14;
// In percent. The letters of a game's moves alone give some European encodings nearly this much.
constexpr int kLeastConfidence = 50;

// Windows programs name these standards, but write their own supersets. Browsers read them so too.
const char* windows_superset(const char* encoding) {
  UErrorCode status = U_ZERO_ERROR;
  const char* standard = ucnv_getStandardName(encoding, "MIME", &status);
  const std::string_view name = standard == nullptr ? "" : standard;
  if (name == "US-ASCII" || name == "ISO-8859-1") return "windows-1252";
  if (name == "GB2312") return "GB18030";
  // ICU would take CP949 for IBM's code page of that number.
  const bool is_korean = name == "EUC-KR" || ucnv_compareNames(encoding, "CP949") == 0;
  return is_korean ? "windows-949" : encoding;
}

void replace_and_count(const void* faults, UConverterToUnicodeArgs* arguments, const char*, int32_t,
                       UConverterCallbackReason reason, UErrorCode* status) {
  if (reason > UCNV_IRREGULAR) return;  // The converter is only being reset or closed.
  ++*static_cast<int*>(const_cast<void*>(faults));
  *status = U_ZERO_ERROR;
  ucnv_cbToUWriteUChars(arguments, u"\ufffd", 1, 0, status);
}

// Gives nothing if ICU does not know the encoding.
std::optional<DecodedText> convert(std::string_view bytes, const std::string& encoding) {
  UErrorCode status = U_ZERO_ERROR;
  // ICU would look for any other name on the disk.
  if (ucnv_countAliases(encoding.c_str(), &status) == 0) return std::nullopt;
  DecodedText decoded{"", encoding};
  const icu::LocalUConverterPointer converter(
      ucnv_open(windows_superset(encoding.c_str()), &status));
  ucnv_setToUCallBack(converter.getAlias(), replace_and_count, &decoded.faults, nullptr, nullptr,
                      &status);
  icu::UnicodeString(bytes.data(), static_cast<int32_t>(bytes.size()), converter.getAlias(), status)
      .toUTF8String(decoded.text);
  return U_SUCCESS(status) ? std::optional(std::move(decoded)) : std::nullopt;
}

// The syntax of all our formats is ASCII, which EBCDIC and UTF-16 would turn into something else.
bool keeps_ascii(const std::string& encoding) {
  constexpr std::string_view kProbe = "(;AZ[az\\]+09])\n";
  const std::optional<DecodedText> decoded = convert(kProbe, encoding);
  return decoded && decoded->text == kProbe;
}

// Gives ICU's likeliest encoding, among those that harm the syntax least. In a short text ICU is
// often wrong, and the second byte of an East Asian character may equal a delimiter.
std::string detect(std::string_view bytes, DelimiterCount count_delimiters) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUCharsetDetectorPointer detector(ucsdet_open(&status));
  ucsdet_setText(detector.getAlias(), bytes.data(), static_cast<int32_t>(bytes.size()), &status);
  int32_t count = 0;
  const UCharsetMatch** matches = ucsdet_detectAll(detector.getAlias(), &count, &status);
  std::vector<std::string> names;
  std::vector<std::string> unlikely = {"ISO-8859-1"};  // SGF's default.
  for (const UCharsetMatch* match : std::span(matches, count)) {
    std::string name = ucsdet_getName(match, &status);
    if (names.empty() && unlikely.size() == 1 && name.starts_with("UTF") &&
        bytes.find('\0') != bytes.npos)
      return name;
    const bool is_likely = ucsdet_getConfidence(match, &status) >= kLeastConfidence;
    if (keeps_ascii(name)) (is_likely ? names : unlikely).push_back(std::move(name));
  }
  names.insert(names.end(), unlikely.begin(), unlikely.end());
  if (count_delimiters == nullptr) return names.front();
  return *std::ranges::max_element(names, {}, [&](const std::string& name) {
    return count_delimiters(convert(bytes.substr(0, kComparedBytes), name).value().text);
  });
}

std::string declared_encoding(std::string_view bytes, const std::string& stated) {
  UErrorCode status = U_ZERO_ERROR;
  const char* marked = ucnv_detectUnicodeSignature(bytes.data(), static_cast<int32_t>(bytes.size()),
                                                   nullptr, &status);
  if (marked != nullptr) return marked;
  return !stated.empty() && keeps_ascii(stated) ? stated : "";
}

}  // namespace

bool is_utf8_text(std::string_view bytes) {
  while (!bytes.empty()) {
    const size_t length = utf8_length(bytes);
    if (length == 0 || bytes[0] == '\0') return false;
    bytes.remove_prefix(length);
  }
  return true;
}

DecodedText decode_text(std::string_view bytes, std::string_view stated,
                        DelimiterCount count_delimiters) {
  if (bytes.empty()) return {"", "UTF-8"};
  std::string encoding = declared_encoding(bytes, std::string(stated));
  const bool is_declared = !encoding.empty();
  if (!is_declared) encoding = is_utf8_text(bytes) ? "UTF-8" : detect(bytes, count_delimiters);
  std::optional<DecodedText> decoded = convert(bytes, encoding);
  if (!decoded) throw Error("ICU could not decode the text as {}", encoding);
  const auto is_ascii = [](unsigned char c) { return c < 0x80; };
  decoded->is_guess =
      !is_declared && (decoded->text != bytes || !std::ranges::all_of(bytes, is_ascii));
  size_t marks = 0;
  while (std::string_view(decoded->text).substr(marks).starts_with(kByteOrderMark))
    marks += kByteOrderMark.size();
  decoded->text.erase(0, marks);
  return std::move(*decoded);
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
