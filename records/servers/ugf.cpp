// Pandanet's format, in .ugf and .ugi files: sections such as [Header] and [Data].

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "base/text.h"
#include "records/servers/formats.h"

namespace keima {
namespace {

bool is_ugf_section(const RecordLine& line) {
  const std::string_view text = line.text;
  return text.size() > 2 && text.starts_with('[') && text.ends_with(']') &&
         std::ranges::all_of(text.substr(1, text.size() - 2),
                             [](unsigned char c) { return std::isalpha(c) != 0; });
}

// From "B,2.50", "W,C" or "D,".
std::string ugf_result(std::string_view text) {
  const std::string winner(field_at(text, ',', 0));
  const std::string how = lower_case(field_at(text, ',', 1));
  if (winner == "D") return "0";
  if (winner.starts_with('N')) return "Void";
  if (winner != "B" && winner != "W") return "";
  if (how.starts_with('c')) return winner + "+R";
  if (how.starts_with('t')) return winner + "+T";
  if (how.starts_with('f')) return winner + "+F";
  const std::optional<double> margin = parse_number<double>(how);
  return winner + "+" + (margin > 0 ? fmt::to_string(*margin) : "");
}

class UgfReader {
 public:
  explicit UgfReader(RecordLines lines) : lines_(lines) {}

  SgfTree read() {
    read_header();
    if (std::ranges::count(lines_, "[Data]", &RecordLine::text) == 0)
      refuse_line(lines_.back(), "ends the game before [Data] starts its moves");
    for (const RecordLine& line : section("[Data]")) read_move(line);
    read_figures();
    read_review_nodes();
    read_review_comments();
    return std::move(record_.tree());
  }

 private:
  RecordLines section(std::string_view name) const {
    const auto start = std::ranges::find(lines_, name, &RecordLine::text);
    if (start == lines_.end()) return {};
    return {start + 1, std::find_if(start + 1, lines_.end(), is_ugf_section)};
  }

  void read_header() {
    std::map<std::string_view, RecordLine> facts;
    for (const auto& [text, number] : section("[Header]")) {
      if (const size_t equals = text.find('='); equals != std::string_view::npos)
        facts[trim(text.substr(0, equals))] = {trim(text.substr(equals + 1)), number};
    }
    const auto field = [&](std::string_view key, size_t index) {
      return field_at(facts[key].text, ',', index);
    };
    if (parse_number<int>(field("Crypt", 0)).value_or(0) != 0)
      refuse_line(facts["Crypt"], "says that the moves are encrypted");
    if (!facts["Size"].text.empty()) record_.set_size(facts["Size"].text, facts["Size"]);
    counts_rows_upwards_ = facts["CoordinateType"].text == "IGS";

    read_handicap_and_komi(facts["Hdcp"]);
    const std::string_view rules = facts["Rule"].text;
    record_.set_fact("RU",
                     rules == "JPN"  ? "Japanese"
                     : rules == "CH" ? "Chinese"
                                     : rules,
                     facts["Rule"].number);
    record_.set_player(Color::black, field("BMemb1", 0), field("BMemb1", 1));
    record_.set_player(Color::white, field("WMemb1", 0), field("WMemb1", 1));
    record_.set_player(Color::black, field("PlayerB", 0), field("PlayerB", 1));
    record_.set_player(Color::white, field("PlayerW", 0), field("PlayerW", 1));
    record_.set_fact("RE", ugf_result(facts["Winner"].text));
    record_.set_fact("DT", iso_date(field("Date", 0)));
    const std::string_view title = facts["Title"].text;
    record_.set_fact("EV", title.substr(0, title.find_last_not_of(", ") + 1));
    record_.set_fact("PC", facts["Place"].text);
    record_.set_fact("AN", facts["Commentator"].text);
    record_.set_fact("CP", facts["Copyright"].text);
    record_.set_fact("GC", facts["Comment"].text);
  }

  // From "0,6.50". The stones themselves are among the moves.
  void read_handicap_and_komi(const RecordLine& line) {
    const size_t comma = std::min(line.text.find(','), line.text.size());
    const std::string_view stones = trim(line.text.substr(0, comma));
    if (stones != "0") record_.set_fact("HA", stones, line.number);
    if (comma < line.text.size())
      record_.set_fact("KM", trim(line.text.substr(comma + 1)), line.number);
  }

  Move point(int x, int y, const RecordLine& line) const {
    return record_.point(x, counts_rows_upwards_ ? record_.shape().height - 1 - y : y, line);
  }

  // "PP,B1,NUMBER,SECONDS", where the number 0 is set-up.
  void read_move(const RecordLine& line) {
    if (line.text.empty() || line.text.starts_with('.')) return;
    const std::vector<std::string_view> fields = split_fields(line.text, ',');
    if (fields.size() < 3 || fields[0].size() != 2) refuse_line(line, "is no move");
    const int x = fields[0][0] - 'A';
    const bool is_pass = x >= record_.shape().width && (x + 'A' == 'Y' || x + 'A' == 'Z');
    const Move move = is_pass ? Move::pass() : point(x, fields[0][1] - 'A', line);
    const bool has_color = fields[1].starts_with('B') || fields[1].starts_with('W');
    if (!has_color && !is_pass) refuse_line(line, "is no move");
    const Color player = !has_color            ? record_.next_player()
                         : fields[1][0] == 'B' ? Color::black
                                               : Color::white;
    if (fields[2] != "0") return record_.play({player, move}, line.number);
    if (is_pass) return;
    record_.tree().nodes[record_.move_count()].add_value("A" + sgf_value(player), sgf_value(move),
                                                         line.number);
  }

  // ".Text,MOVE" to ".EndText" is a comment, and ".Fig" to ".EndFig" a diagram.
  void read_figures() {
    std::optional<int> node;
    bool is_in_diagram = false;
    for (const RecordLine& line : section("[Figure]")) {
      if (line.text.starts_with(".Fig")) {
        record_.warn(line.number, "diagrams beside the game are skipped");
        is_in_diagram = true;
      } else if (is_in_diagram) {
        is_in_diagram = !line.text.starts_with(".EndFig");
      } else if (line.text.starts_with(".Text")) {
        node = std::clamp(number_in(line, 1), 0, record_.move_count());
      } else if (line.text.starts_with(".EndText")) {
        node.reset();
      } else if (node && !line.text.starts_with(".#,")) {
        record_.add_comment(*node, line);
      }
    }
  }

  // "NODE,ID,COLOUR,X,Y" repeats the main line, from 1. Lines between VARIATION and VARIATIONEND
  // continue from the node before them.
  void read_review_nodes() {
    int node = 0;
    std::vector<int> forks;
    for (const RecordLine& line : section("[ReviewNode]")) {
      const std::string_view word = field_at(line.text, ',', 0);
      if (word == "VARIATION") {
        forks.push_back(node);
      } else if (word == "VARIATIONEND" && !forks.empty()) {
        node = forks.back();
        forks.pop_back();
      } else if (word == "NODE") {
        if (const std::optional<Turn> turn = review_turn(line)) {
          if (forks.empty() && is_next_move(node, *turn)) {
            ++node;
          } else if (!forks.empty() && node != record_.move_count()) {
            node = record_.add_variation(node, *turn, line.number);
          } else if (node > 0) {
            // SGF would make a continuation of the last move a part of the game.
            record_.warn(line.number, "review moves that are no variation of the game are skipped");
          }
        }
        reviewed_[number_in(line, 1)] = node;
      }
    }
  }

  std::optional<Turn> review_turn(const RecordLine& line) const {
    const int color = number_in(line, 2);
    if (color != 1 && color != 2) return std::nullopt;
    const int x = number_in(line, 3);
    const bool is_pass = x < 1 || x > record_.shape().width;
    return Turn{color == 1 ? Color::black : Color::white,
                is_pass ? Move::pass() : point(x - 1, number_in(line, 4) - 1, line)};
  }

  bool is_next_move(int node, Turn turn) {
    if (node >= record_.move_count()) return false;
    const SgfProperty* move = record_.tree().nodes[node + 1].find(sgf_value(turn.player));
    return move != nullptr && move->value() == sgf_value(turn.move);
  }

  void read_review_comments() {
    int node = 0;
    for (const RecordLine& line : section("[ReviewComment]")) {
      if (line.text.starts_with(".Comment")) {
        node = reviewed_[number_in(line, 1)];
      } else {
        record_.add_comment(node, line);
      }
    }
  }

  static int number_in(const RecordLine& line, size_t field) {
    return std::max(0, parse_number<int>(field_at(line.text, ',', field)).value_or(0));
  }

  RecordLines lines_;
  RecordBuilder record_;
  bool counts_rows_upwards_ = false;
  std::map<int, int> reviewed_;  // The tree's node for each of the review's.
};

}  // namespace

bool looks_like_ugf(RecordLines lines) {
  return std::ranges::count(lines, "[Header]", &RecordLine::text) > 0;
}

SgfTree read_ugf(RecordLines lines) { return UgfReader(lines).read(); }

}  // namespace keima
