#include "records/servers/converter.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/text.h"
#include "core/handicap.h"

namespace keima {
namespace {

constexpr std::string_view kDecimalDigits = "0123456789";
constexpr size_t kMaxFields = 100;
constexpr size_t kMaxLineBytesShown = 40;

constexpr std::array<std::string_view, 9> kDanNumerals = {"初", "二", "三", "四", "五",
                                                          "六", "七", "八", "九"};
constexpr std::array<std::pair<std::string_view, char>, 9> kRankUnits = {{{"k", 'k'},
                                                                          {"급", 'k'},
                                                                          {"级", 'k'},
                                                                          {"級", 'k'},
                                                                          {"d", 'd'},
                                                                          {"단", 'd'},
                                                                          {"段", 'd'},
                                                                          {"dp", 'p'},
                                                                          {"p", 'p'}}};

// Skips to the next number, and takes up to `digits` of it. Gives 0 if there is none.
int take_number(std::string_view& text, size_t digits) {
  text.remove_prefix(std::min(text.find_first_of(kDecimalDigits), text.size()));
  const std::string_view number =
      text.substr(0, std::min(digits, text.find_first_not_of(kDecimalDigits)));
  text.remove_prefix(number.size());
  return parse_number<int>(number).value_or(0);
}

}  // namespace

std::vector<std::string_view> split_fields(std::string_view text, char separator) {
  std::vector<std::string_view> fields;
  for (size_t end = 0; fields.size() < kMaxFields && (end = text.find(separator)) < text.size();) {
    fields.push_back(trim(text.substr(0, end)));
    text.remove_prefix(end + 1);
  }
  fields.push_back(trim(text));
  return fields;
}

std::string_view field_at(std::string_view text, char separator, size_t index) {
  const std::vector<std::string_view> fields = split_fields(text, separator);
  return index < fields.size() ? fields[index] : "";
}

std::string iso_date(std::string_view text) {
  const int year = take_number(text, 4);
  const int month = take_number(text, 2);
  const int day = take_number(text, 2);
  if (year < 1000 || month < 1 || month > 12 || day < 1 || day > 31) return "";
  return fmt::format("{}-{:02}-{:02}", year, month, day);
}

std::string sgf_rank(std::string_view text) {
  std::string rank = lower_case(text);
  if (rank.ends_with('*')) rank.pop_back();
  for (size_t i = 0; i < kDanNumerals.size(); ++i) {
    if (rank.starts_with(kDanNumerals[i]))
      rank.replace(0, kDanNumerals[i].size(), fmt::to_string(i + 1));
  }
  const size_t digits = std::min(rank.find_first_not_of(kDecimalDigits), rank.size());
  for (const auto& [unit, letter] : kRankUnits) {
    if (digits > 0 && rank.substr(digits) == unit) return rank.substr(0, digits) + letter;
  }
  return std::string(text);
}

void refuse_line(const RecordLine& line, std::string_view why) {
  throw Error("line {}: '{}' {}", line.number,
              one_line(to_utf8(line.text.substr(0, kMaxLineBytesShown))), why);
}

void RecordBuilder::set_fact(std::string_view name, std::string_view value, int line) {
  if (value.empty()) return;
  std::erase_if(tree_.root().properties, [&](const SgfProperty& old) { return old.name == name; });
  tree_.root().add_value(name, std::string(value), line);
}

void RecordBuilder::set_size(std::string_view value, const RecordLine& line) {
  const std::optional<Shape> shape = parse_sgf_size(value);
  if (!shape) refuse_line(line, fmt::format("gives no size from {} to {}", kMinSize, kMaxSize));
  shape_ = *shape;
  set_fact("SZ", sgf_value(shape_), line.number);
}

void RecordBuilder::set_player(Color player, std::string_view name, std::string_view rank) {
  set_fact("P" + sgf_value(player), trim(name));
  set_fact(sgf_value(player) + "R", sgf_rank(trim(rank)));
}

// The decimal point keeps it from being taken for hundredths.
void RecordBuilder::set_komi(double points, int line) {
  set_fact("KM", fmt::format("{:.2f}", points), line);
}

void RecordBuilder::set_rules_by_komi(double points) {
  set_fact("RU", points == 7.5 ? "Chinese" : "Japanese");
}

void RecordBuilder::place_fixed_handicap(std::string_view stones, const RecordLine& line) {
  const int count = parse_number<int>(stones).value_or(-1);
  if (count == 0 || count == 1) return;
  if (moves_ > 0 || tree_.root().find("AB") != nullptr) refuse_line(line, "comes too late");
  if (!has_fixed_handicap(shape_, count)) refuse_line(line, "gives no handicap for this board");
  set_fact("HA", fmt::to_string(count), line.number);
  for (const Move stone : fixed_handicap(shape_.width, count))
    tree_.root().add_value("AB", sgf_value(stone), line.number);
}

Move RecordBuilder::point(int x, int y, const RecordLine& line) const {
  if (x < 0 || x >= shape_.width || y < 0 || y >= shape_.height)
    refuse_line(line, "is not on the board");
  return Move::at(x, y);
}

void RecordBuilder::play(Turn turn, int line) { moves_ = add_variation(moves_, turn, line); }

int RecordBuilder::add_variation(int parent, Turn turn, int line) {
  const int child = tree_.add_child(parent);
  tree_.nodes[child].add_value(sgf_value(turn.player), sgf_value(turn.move), line);
  return child;
}

Color RecordBuilder::next_player() const {
  const bool black_was_last = tree_.nodes[moves_].find(moves_ == 0 ? "AB" : "B") != nullptr;
  return black_was_last ? Color::white : Color::black;
}

void RecordBuilder::add_comment(int node, const RecordLine& line) {
  if (line.text.empty()) return;
  std::vector<SgfProperty>& properties = tree_.nodes[node].properties;
  const auto old = std::ranges::find(properties, "C", &SgfProperty::name);
  if (old == properties.end()) return tree_.nodes[node].set("C", std::string(line.text));
  if (old->values[0].append("\n").append(line.text).size() > kMaxSgfValueBytes)
    throw Error("line {}: the limit is {} MB in a comment", line.number, kMaxSgfValueBytes >> 20);
}

void RecordBuilder::warn(int line, const std::string& what) {
  if (warned_.insert(what).second) tree_.warnings.push_back(fmt::format("line {}: {}", line, what));
}

}  // namespace keima
