// Tygem's format: "\[KEY=VALUE\]" between \HS and \HE, then the moves between \GS and \GE.

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "base/text.h"
#include "records/servers/formats.h"

namespace keima {
namespace {

class GibHeader {
 public:
  explicit GibHeader(RecordLines lines) {
    for (const auto& [text, number] : lines) {
      const size_t equals = text.find('=');
      if (!text.starts_with("\\[") || equals == std::string_view::npos) continue;
      std::string_view value = text.substr(equals + 1);
      if (value.ends_with("\\]")) value.remove_suffix(2);
      values_[text.substr(2, equals - 2)] = {trim(value), number};
    }
  }

  RecordLine value(std::string_view key) const {
    const auto found = values_.find(key);
    return found == values_.end() ? RecordLine{} : found->second;
  }

  // What follows the prefix, in a list such as "GRLT:4,ZIPSU:0" or "G65,W7".
  RecordLine item(std::string_view key, std::string_view prefix) const {
    const auto [list, number] = value(key);
    for (const std::string_view field : split_fields(list, ',')) {
      if (field.starts_with(prefix)) return {field.substr(prefix.size()), number};
    }
    return {};
  }

  // A figure stands in up to three places, and clients differ in which they write.
  RecordLine figure(const std::string& name, std::string_view tag) const {
    for (const RecordLine& place :
         {item("GAMEINFOMAIN", name + ":"), item("GAMETAG", tag), value("GAME" + name)}) {
      if (!place.text.empty()) return place;
    }
    return {};
  }

 private:
  std::map<std::string_view, RecordLine> values_;
};

std::string gib_result(const GibHeader& header) {
  const std::optional<int> tenths = parse_number<int>(header.figure("ZIPSU", "Z").text);
  const std::string margin = tenths > 0 ? fmt::to_string(*tenths / 10.0) : "";
  const std::map<std::string_view, std::string> results = {
      {"0", "B+" + margin}, {"1", "W+" + margin}, {"3", "B+R"},
      {"4", "W+R"},         {"7", "B+T"},         {"8", "W+T"}};
  const auto found = results.find(header.figure("GRLT", "W").text);
  return found == results.end() ? "" : found->second;
}

// From "name (5K)".
void read_gib_player(std::string_view text, Color player, RecordBuilder& record) {
  const size_t open = text.rfind('(');
  if (!text.ends_with(')') || open == 0 || open == std::string_view::npos)
    return record.set_player(player, text, "");
  record.set_player(player, text.substr(0, open), text.substr(open + 1, text.size() - open - 2));
}

void read_gib_komi(const GibHeader& header, RecordBuilder& record) {
  const RecordLine komi = header.figure("GONGJE", "G");
  const std::optional<int> tenths = parse_number<int>(komi.text);
  if (!tenths && !komi.text.empty()) refuse_line(komi, "is no komi in tenths of a point");
  if (tenths) record.set_komi(*tenths / 10.0, komi.number);
  record.set_rules_by_komi(tenths.value_or(0) / 10.0);
  const RecordLine reverse = header.figure("DUM", "D");
  if (const int given = parse_number<int>(reverse.text).value_or(0); given != 0) {
    record.warn(reverse.number,
                fmt::format("DUM:{} is left out of the komi, since its unit is not known", given));
  }
}

void read_gib_header(const GibHeader& header, RecordBuilder& record) {
  if (const RecordLine size = header.item("GAMEINFOMAIN", "LINE:"); !size.text.empty())
    record.set_size(size.text, size);
  read_gib_komi(header, record);
  read_gib_player(header.value("GAMEBLACKNAME").text, Color::black, record);
  read_gib_player(header.value("GAMEWHITENAME").text, Color::white, record);
  record.set_fact("RE", gib_result(header));
  record.set_fact("DT", iso_date(header.value("GAMEDATE").text));
  record.set_fact("DT", iso_date(header.item("GAMETAG", "C").text));
  record.set_fact("GN", header.value("GAMENAME").text);
  record.set_fact("PC", header.value("GAMEPLACE").text);
  record.set_fact("GC", header.value("GAMECOMMENT").text);
  // Seconds of main time, seconds of a period, and periods.
  const std::vector<std::string_view> clock =
      split_fields(header.item("GAMEINFOMAIN", "GTIME:").text, '-');
  if (clock.size() == 3 && parse_number<int>(clock[0])) {
    record.set_fact("TM", clock[0]);
    record.set_fact("OT", fmt::format("{}x{} byo-yomi", clock[2], clock[1]));
  }
}

// "STO 0 NUMBER COLOUR X Y"
Turn gib_stone(const std::vector<std::string>& words, const RecordLine& line,
               const RecordBuilder& record) {
  if (words.size() < 6 || (words[3] != "1" && words[3] != "2")) refuse_line(line, "is no move");
  return {words[3] == "1" ? Color::black : Color::white,
          record.point(parse_number<int>(words[4]).value_or(-1),
                       parse_number<int>(words[5]).value_or(-1), line)};
}

}  // namespace

bool looks_like_gib(RecordLines lines) {
  return std::ranges::any_of(
      lines, [](const RecordLine& line) { return line.text == "\\HS" || line.text == "\\GS"; });
}

SgfTree read_gib(RecordLines lines) {
  RecordBuilder record;
  const auto start = std::ranges::find(lines, "\\GS", &RecordLine::text);
  const auto end = std::ranges::find(start, lines.end(), "\\GE", &RecordLine::text);
  if (start == lines.end()) refuse_line(lines.back(), "ends the game before \\GS starts its moves");
  read_gib_header(GibHeader({lines.begin(), start}), record);
  for (const RecordLine& line : RecordLines(start + 1, end)) {
    const std::vector<std::string> words = split_words(line.text);
    // The first lines count the others.
    if (words.empty() || std::isdigit(static_cast<unsigned char>(words[0][0])) != 0) continue;
    if (words[0] == "STO") {
      record.play(gib_stone(words, line, record), line.number);
    } else if (words[0] == "SKI") {
      record.play({record.next_player(), Move::pass()}, line.number);
    } else if (words[0] == "INI") {
      record.place_fixed_handicap(words.size() > 3 ? words[3] : "", line);
    } else {
      record.warn(line.number, "lines that are no moves are skipped");
    }
  }
  if (end == lines.end()) record.warn(lines.back().number, "the game ends before its closing \\GE");
  return std::move(record.tree());
}

}  // namespace keima
