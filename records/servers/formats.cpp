#include "records/servers/formats.h"

#include <algorithm>
#include <array>

#include "base/encoding.h"
#include "base/error.h"
#include "base/text.h"

namespace keima {
namespace {

constexpr size_t kSniffedBytes = 4096;

struct ServerFormat {
  bool (*matches)(RecordLines);
  SgfTree (*read)(RecordLines);
  std::string_view first_line;  // Of each game, where several can be joined.
};

constexpr std::array kServerFormats = {ServerFormat{looks_like_gib, read_gib, "\\HS"},
                                       ServerFormat{looks_like_ugf, read_ugf, "[Header]"},
                                       ServerFormat{looks_like_ngf, read_ngf, ""}};

// A line makes at most one node or value, so a game's limits hold here too.
std::vector<RecordLine> split_lines(std::string_view text) {
  std::vector<RecordLine> lines;
  for (int number = 1; !text.empty(); ++number) {
    const size_t length = std::min(text.find('\n'), text.size());
    if (number > kMaxSgfNodes)
      throw Error("line {}: the limit is {} lines in a file", number, kMaxSgfNodes);
    lines.push_back({trim(text.substr(0, length)), number});
    text.remove_prefix(std::min(length + 1, text.size()));
  }
  return lines;
}

// The text before any SGF game, decoded only as far as its ASCII needs.
std::string head_of(std::string_view bytes) {
  bytes = bytes.substr(0, kSniffedBytes);
  while (bytes.starts_with("\xef\xbb\xbf")) bytes.remove_prefix(3);
  const bool may_be_utf16 = bytes.find('\0') != std::string_view::npos;
  std::string head = may_be_utf16 ? decode_text(bytes).text : std::string(bytes);
  head.resize(std::min(head.find("(;"), head.size()));
  return with_plain_line_ends(std::move(head));
}

// Pandanet names the encoding, and Tygem the edition of its client.
std::string_view stated_encoding(RecordLines head) {
  for (const RecordLine& line : head) {
    if (line.text.starts_with("Lang=")) return line.text.substr(line.text.find('=') + 1);
    if (line.text.starts_with("\\[GIBOKIND=Korea")) return "EUC-KR";
    if (line.text.starts_with("\\[GIBOKIND=China")) return "GBK";
    if (line.text.starts_with("\\[GIBOKIND=Japan")) return "Shift-JIS";
  }
  return "";
}

void add_decoding_warnings(const DecodedText& decoded, SgfTree& tree) {
  if (decoded.is_guess && !decoded.encoding.starts_with("UTF"))
    tree.warnings.push_back(fmt::format("its text is read as {}", decoded.encoding));
  if (decoded.faults > 0) {
    tree.warnings.push_back(fmt::format("the {} text has {}", decoded.encoding,
                                        counted(decoded.faults, "damaged character")));
  }
}

}  // namespace

bool parse_server_records(std::string_view bytes, const SgfTreeVisitor& visit) {
  const std::string head = head_of(bytes);
  const std::vector<RecordLine> head_lines = split_lines(head);
  const auto* format = std::ranges::find_if(
      kServerFormats, [&](const ServerFormat& each) { return each.matches(head_lines); });
  if (format == kServerFormats.end()) return false;

  // The header describes the client, and stays as it is when someone converts the file to Unicode.
  const bool is_converted = is_utf8_text(bytes) || bytes.substr(0, 2).find('\0') != bytes.npos;
  DecodedText decoded = decode_text(bytes, is_converted ? "" : stated_encoding(head_lines));
  const std::string text = with_plain_line_ends(std::move(decoded.text));
  const std::vector<RecordLine> lines = split_lines(text);
  for (const RecordLine& line : lines) {
    if (line.text.size() > kMaxSgfValueBytes)
      throw Error("line {}: the limit is {} MB in a line", line.number, kMaxSgfValueBytes >> 20);
  }
  const auto starts_game = [&](const RecordLine& line) {
    return !line.text.empty() && line.text == format->first_line;
  };
  if (std::ranges::count_if(lines, starts_game) > kMaxSgfGames)
    throw Error("the limit is {} games in a file", kMaxSgfGames);
  auto start = lines.begin();
  for (auto end = std::ranges::find_if(lines, starts_game); start != lines.end(); start = end) {
    if (end != lines.end()) end = std::find_if(end + 1, lines.end(), starts_game);
    SgfTree tree = format->read({start, end});
    add_decoding_warnings(decoded, tree);
    visit(std::move(tree));
  }
  return true;
}

}  // namespace keima
