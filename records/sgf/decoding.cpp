#include "records/sgf/decoding.h"

#include <fmt/format.h>

#include "base/encoding.h"
#include "base/text.h"

namespace keima {
namespace {

constexpr size_t kNone = std::string_view::npos;
constexpr size_t kMaxNameBytes = 40;
// Each may cost a guess. The last takes in the rest of the file.
constexpr size_t kMaxStretches = 1000;

struct Stretch {
  size_t start = 0;
  std::string_view stated = {};
};

// Of the last "(;", which is never part of a character.
size_t last_game_start(std::string_view bytes) {
  for (size_t open = bytes.size(); open > 0 && (open = bytes.rfind('(', open - 1)) != kNone;) {
    const size_t next = bytes.find_first_not_of(" \t\r\n", open + 1);
    if (next != kNone && bytes[next] == ';') return open;
  }
  return kNone;
}

// Whether a property can start where these bytes end.
bool ends_between_properties(std::string_view bytes) {
  const std::string_view to_bracket = bytes.substr(0, bytes.find_last_of("[]") + 1);
  return !to_bracket.ends_with('[') && !to_bracket.ends_with("\\]") && !bytes.empty() &&
         std::string_view("];( \t\r\n").find(bytes.back()) != kNone;
}

// A stretch starts at each game whose CA differs from the one before.
std::vector<Stretch> find_stretches(std::string_view bytes) {
  std::vector<Stretch> stretches(1);
  // Fox writes UTF-8 without a CA, and damages so many characters that a detector would miss it.
  if (bytes.find("AP[foxwq]") != kNone) stretches[0].stated = "UTF-8";
  size_t previous = 0;
  for (size_t at = 0; (at = bytes.find("CA[", at)) != kNone; at += 3) {
    const std::string_view value = bytes.substr(at + 3, kMaxNameBytes);
    if (value.find(']') == kNone || !ends_between_properties(bytes.substr(0, at))) continue;
    const std::string_view stated = trim(value.substr(0, value.find(']')));
    if (previous == 0) {
      stretches[0].stated = stated;
    } else if (stated != stretches.back().stated && stretches.size() < kMaxStretches) {
      const size_t start = last_game_start(bytes.substr(previous, at - previous));
      if (start != kNone) stretches.push_back({previous + start, stated});
    }
    previous = at;
  }
  return stretches;
}

// Counts the brackets that are not escaped, and that a node or a property follows.
size_t count_value_ends(std::string_view text) {
  size_t count = 0;
  for (size_t at = 0; (at = text.find_first_of("\\]", at)) != kNone;) {
    const bool is_escape = text[at] == '\\';
    at += is_escape ? 2 : 1;
    if (is_escape) continue;
    const size_t next = text.find_first_not_of(" \t\r\nABCDEFGHIJKLMNOPQRSTUVWXYZ", at);
    count += next != kNone && std::string_view(";()[").find(text[next]) != kNone ? 1 : 0;
  }
  return count;
}

std::vector<std::string> warnings_of(const DecodedText& decoded, std::string_view stated) {
  std::vector<std::string> warnings;
  if (decoded.is_guess) {
    const std::string cause =
        stated.empty() ? "no encoding is stated"
                       : fmt::format("CA[{}] names no usable encoding", one_line(to_utf8(stated)));
    warnings.push_back(fmt::format("{}; it is read as {}", cause, decoded.encoding));
  }
  if (decoded.faults > 0) {
    warnings.push_back(fmt::format("the {} text has {}", decoded.encoding,
                                   counted(decoded.faults, "damaged character")));
  }
  return warnings;
}

}  // namespace

DecodedSgf decode_sgf(std::string_view bytes) {
  const std::vector<Stretch> stretches = find_stretches(bytes);
  DecodedSgf result;
  for (size_t i = 0; i < stretches.size(); ++i) {
    const auto [start, stated] = stretches[i];
    const size_t end = i + 1 < stretches.size() ? stretches[i + 1].start : bytes.size();
    DecodedText decoded = decode_text(bytes.substr(start, end - start), stated, count_value_ends);
    result.warnings[result.text.size()] = warnings_of(decoded, stated);
    result.text += with_plain_line_ends(std::move(decoded.text));
  }
  return result;
}

}  // namespace keima
