// WBaduk's format: a fact on each of the first lines, and then a move on each. A move is "PM", its
// number in two letters, its colour, its column and row from "B", and those two again.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <initializer_list>

#include "base/error.h"
#include "base/text.h"
#include "records/servers/formats.h"

namespace keima {
namespace {

constexpr size_t kNgfMoveLetters = 7;
constexpr int kNgfMoveNumbers = 26 * 26;

struct NgfHeader {
  RecordLine title, size, white, black, place, handicap, komi, date, result, moves;
};

bool is_ngf_move(const RecordLine& line) {
  const std::string_view text = line.text;
  return text.starts_with("PM") && text.size() >= kNgfMoveLetters &&
         (text[4] == 'B' || text[4] == 'W') &&
         std::ranges::all_of(text.substr(0, kNgfMoveLetters),
                             [](char c) { return c >= 'A' && c <= 'Z'; });
}

std::optional<double> ngf_number(const RecordLine& line) {
  std::string text(line.text);
  std::ranges::replace(text, ',', '.');
  return parse_number<double>(text);
}

// The lines are counted from the size, since the title before it may be empty or absent.
std::optional<NgfHeader> locate_ngf_header(const std::vector<RecordLine>& lines) {
  const auto at = [&](size_t i) { return i < lines.size() ? lines[i] : RecordLine{}; };
  for (size_t i = 0; i < lines.size(); ++i) {
    if (!ngf_number(at(i)) || !ngf_number(at(i + 4)) || !ngf_number(at(i + 6))) continue;
    return NgfHeader{at(i - 1), at(i),     at(i + 1), at(i + 2), at(i + 3),
                     at(i + 4), at(i + 6), at(i + 7), at(i + 9), at(i + 10)};
  }
  return std::nullopt;
}

std::optional<NgfHeader> find_ngf_header(RecordLines lines) {
  std::vector<RecordLine> all(lines.begin(), std::ranges::find_if(lines, is_ngf_move));
  // Older files start each fact with "GI", in another order.
  std::vector<RecordLine> old;
  for (const auto& [text, number] : all) {
    if (text.starts_with("GI")) old.push_back({trim(text.substr(2)), number});
  }
  if (old.size() == 11)
    return NgfHeader{old[0], old[6], old[1], old[2], {}, old[7], old[9], old[5], {}, old[10]};

  // A conversion of line ends may have put an empty line after each.
  const auto has_text = [](const RecordLine& line) { return !line.text.empty(); };
  const auto both_have_text = [&](const RecordLine& a, const RecordLine& b) {
    return has_text(a) && has_text(b);
  };
  if (std::ranges::adjacent_find(all, both_have_text) == all.end())
    std::erase_if(all, std::not_fn(has_text));
  return locate_ngf_header(all);
}

// From words such as "Black wins by 2.5!", "White loses on time" or "흑 불계승".
std::string ngf_result(std::string_view words) {
  const std::string text = lower_case(words);
  const auto first_of = [&](std::initializer_list<std::string_view> parts) {
    size_t first = std::string::npos;
    for (const std::string_view part : parts) first = std::min(first, text.find(part));
    return first;
  };
  const auto has = [&](std::initializer_list<std::string_view> parts) {
    return first_of(parts) != std::string::npos;
  };
  if (has({"draw", "jigo", "무승부", "和棋", "持碁"})) return "0";
  const size_t black = first_of({"black", "흑", "黑", "黒"});
  const size_t white = first_of({"white", "백", "白"});
  const size_t wins = first_of({"win", "won", "승", "胜", "勝"});
  const size_t loses = first_of({"lose", "lost", "resigns", "패", "负", "負"});
  if (black == white || wins == loses) return "";
  const std::string winner = (black < white) == (wins < loses) ? "B+" : "W+";
  if (has({"resign", "불계", "不计", "中盘", "中盤", "中押"})) return winner + "R";
  if (has({"time", "시간", "时", "時"})) return winner + "T";
  if (has({"forfeit", "반칙", "기권", "反則"})) return winner + "F";
  double margin = 0;
  const size_t digit = text.find_first_of("0123456789", std::min(black, white));
  if (digit != std::string::npos) {
    const size_t length = text.find_first_not_of("0123456789.,", digit) - digit;
    std::string_view number = std::string_view(text).substr(digit, length);
    number = number.substr(0, number.find_last_not_of(".,") + 1);
    margin = ngf_number({number}).value_or(0);
  }
  if (has({"half", "반", "半"})) margin += 0.5;
  return margin > 0 ? winner + fmt::to_string(margin) : winner;
}

// From "name        3D*".
void read_ngf_player(std::string_view text, Color player, RecordBuilder& record) {
  const size_t gap = std::min(text.find_last_of(" \t"), text.size());
  const std::string_view rank = trim(text.substr(gap));
  const bool is_rank = !rank.empty() && std::string_view("123456789").find(sgf_rank(rank)[0]) !=
                                            std::string_view::npos;
  record.set_player(player, is_rank ? text.substr(0, gap) : text, is_rank ? rank : "");
}

void read_ngf_header(const NgfHeader& header, RecordBuilder& record) {
  record.set_size(header.size.text, header.size);
  std::optional<double> komi = ngf_number(header.komi);
  if (!komi) refuse_line(header.komi, "is no komi");
  // The half point of an even game is not written.
  if (ngf_number(header.handicap) == 0 && *komi == std::floor(*komi)) *komi += 0.5;
  record.set_komi(*komi, header.komi.number);
  record.set_rules_by_komi(*komi);
  read_ngf_player(header.black.text, Color::black, record);
  read_ngf_player(header.white.text, Color::white, record);
  const std::string result = ngf_result(header.result.text);
  record.set_fact(result.empty() ? "GC" : "RE", result.empty() ? header.result.text : result);
  record.set_fact("DT", iso_date(header.date.text));
  record.set_fact("GN", header.title.text);
  record.set_fact("PC", header.place.text);
  record.place_fixed_handicap(header.handicap.text, header.handicap);
}

void read_ngf_move(const RecordLine& line, RecordBuilder& record) {
  const std::string_view text = line.text;
  if (text.substr(2, 2) == "AB" && record.move_count() % kNgfMoveNumbers != 0)
    refuse_line(line, "starts a second game, and an NGF file holds one");
  const Move move =
      text.substr(5, 2) == "AA" ? Move::pass() : record.point(text[5] - 'B', text[6] - 'B', line);
  record.play({text[4] == 'B' ? Color::black : Color::white, move}, line.number);
}

// After the moves of an older file, a comment runs from "IDB[MOVE]" to "[EndTxt]".
void read_ngf_comment(RecordLine line, std::optional<int>& node, RecordBuilder& record) {
  if (const size_t close = line.text.find(']');
      line.text.starts_with("IDB[") && close != std::string_view::npos) {
    const int move = parse_number<int>(line.text.substr(4, close - 4)).value_or(0);
    node = std::clamp(move, 0, record.move_count());
    line.text.remove_prefix(close + 1);
  }
  if (!node) return record.warn(line.number, "lines that are no moves are skipped");
  const size_t end = line.text.find("[EndTxt]");
  record.add_comment(*node, {trim(line.text.substr(0, end)), line.number});
  if (end != std::string_view::npos) node.reset();
}

}  // namespace

bool looks_like_ngf(RecordLines lines) {
  if (std::ranges::any_of(lines, is_ngf_move)) return true;
  const std::optional<NgfHeader> header = find_ngf_header(lines);
  return header && !iso_date(header->date.text).empty() && ngf_number(header->moves) &&
         !ngf_number(header->white);
}

SgfTree read_ngf(RecordLines lines) {
  const std::optional<NgfHeader> header = find_ngf_header(lines);
  if (!header) throw Error("line 1: the NGF header lacks its size, handicap or komi");
  RecordBuilder record;
  read_ngf_header(*header, record);
  std::optional<int> commented;
  for (const RecordLine& line : lines) {
    if (is_ngf_move(line)) {
      read_ngf_move(line, record);
    } else if (line.text.starts_with("PM") && record.move_count() > 0 && !commented) {
      refuse_line(line, "is no move");
    } else if (record.move_count() > 0 && !line.text.empty() && !line.text.starts_with("GI")) {
      read_ngf_comment(line, commented, record);
    }
  }
  const int stated = parse_number<int>(header->moves.text).value_or(0);
  if (stated > record.move_count()) {
    record.warn(header->moves.number, fmt::format("it states {}, but holds {}",
                                                  counted(stated, "move"), record.move_count()));
  }
  return std::move(record.tree());
}

}  // namespace keima
