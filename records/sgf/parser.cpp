#include "records/sgf/parser.h"

#include <algorithm>
#include <set>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "base/zip_reader.h"
#include "records/archive.h"
#include "records/servers/formats.h"
#include "records/sgf/decoding.h"

namespace keima {
namespace {

constexpr int kMaxProperties = 200;
constexpr int kMaxNameLetters = 64;

bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
bool is_letter(char c) { return is_upper(c) || is_lower(c); }
bool is_in_word(char c) { return is_letter(c) || (c >= '0' && c <= '9') || c == '_'; }
bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

std::string_view after(std::string_view text, bool (*skips)(char)) {
  return text.substr(std::ranges::find_if_not(text, skips) - text.begin());
}

bool starts_property(std::string_view text) {
  return !text.empty() && is_upper(text[0]) &&
         after(after(text, is_in_word), is_space).starts_with('[');
}

bool goes_on_as_sgf(std::string_view text) {
  text = after(text, is_space);
  return text.empty() || std::string_view(";()[").find(text[0]) != std::string_view::npos ||
         starts_property(text);
}

// After a '('. Some writers leave the first semicolon out, and a mail may hold "(GMT)" or "(;-)".
bool starts_game(std::string_view text) {
  text = after(text, is_space);
  return (text.starts_with(';') && !text.starts_with(";-")) || starts_property(text);
}

// Old files spell names out, as in AddBlack. A word that FF[4] cannot hold gives "".
std::string property_name(std::string_view word) {
  if (word.size() > kMaxNameLetters || !std::ranges::all_of(word, is_letter)) return "";
  std::string name(word);
  if (std::ranges::any_of(name, is_upper)) {
    std::erase_if(name, is_lower);
  } else {
    for (char& c : name) c += 'A' - 'a';
  }
  return name;
}

class Parser {
 public:
  explicit Parser(std::string_view bytes) : file_(decode_sgf(bytes)), rest_(file_.text) {}

  void parse(const SgfTreeVisitor& visit) {
    skip_to_game();
    for (int games = 1; !rest_.empty(); ++games) {
      check_limit(games, kMaxSgfGames, "games in a file");
      const size_t start = offset();
      read_game();
      add_encoding_warnings(start);
      skip_to_game();
      visit(std::exchange(tree_, {}));
      warned_.clear();
    }
  }

 private:
  size_t offset() const { return file_.text.size() - rest_.size(); }

  char take() {
    const char c = rest_.front();
    rest_.remove_prefix(1);
    if (c == '\n') ++line_;
    return c;
  }

  bool take_if(char wanted) {
    while (!rest_.empty() && is_space(rest_[0])) take();
    return rest_.starts_with(wanted) && take() == wanted;
  }

  void check_limit(int64_t count, int limit, std::string_view what) const {
    if (count > limit) throw Error("line {}: the limit is {} {}", line_, limit, what);
  }

  // Once a game for each kind.
  void warn(std::string_view what) {
    if (warned_.insert(what).second) {
      tree_.warnings.push_back(fmt::format("line {}: {}", line_, what));
    }
  }

  void add_encoding_warnings(size_t start) {
    const auto is_wide = [](unsigned char c) { return c >= 0x80; };
    if (std::none_of(file_.text.begin() + start, file_.text.begin() + offset(), is_wide)) return;
    const std::vector<std::string>& warnings = std::prev(file_.warnings.upper_bound(start))->second;
    tree_.warnings.insert(tree_.warnings.begin(), warnings.begin(), warnings.end());
  }

  void skip_to_game() {
    while (!rest_.empty() && !(rest_[0] == '(' && starts_game(rest_.substr(1)))) {
      if (take() == ';' && starts_property(after(rest_, is_space))) {
        warn("nodes outside the game's parentheses are skipped");
      }
    }
  }

  void read_game() {
    take_if('(');
    take_if(';');
    node_ = values_ = 0;
    is_in_node_ = true;
    std::vector<int> forks;
    while (true) {
      if (take_if(';')) {
        start_node();
      } else if (take_if('(')) {
        forks.push_back(node_);
        check_limit(std::ssize(forks), kMaxSgfNodes, "levels of variations");
        is_in_node_ = false;
      } else if (take_if(')')) {
        if (forks.empty()) return;
        node_ = forks.back();
        forks.pop_back();
        is_in_node_ = false;
      } else if (rest_.empty()) {
        return warn("the file ends before the game's closing parenthesis");
      } else {
        read_property();
      }
    }
  }

  void start_node() {
    node_ = tree_.add_child(node_);
    check_limit(std::ssize(tree_.nodes), kMaxSgfNodes, "nodes in a game");
    is_in_node_ = true;
  }

  void read_property() {
    if (rest_[0] == '[') throw Error("line {}: a value has no property name", line_);
    const int line = line_;
    const size_t length = std::max<size_t>(1, rest_.size() - after(rest_, is_in_word).size());
    const std::string name = property_name(rest_.substr(0, length));
    rest_.remove_prefix(length);
    if (name.empty() || !after(rest_, is_space).starts_with('[')) {
      warn("text that is no property is skipped");
      while (take_if('[')) take_value();
      return;
    }
    const bool is_second_move =
        (name == "B" || name == "W") && tree_.nodes[node_].move() != nullptr;
    if (!is_in_node_ || is_second_move) start_node();
    SgfNode& node = tree_.nodes[node_];
    while (take_if('[')) node.add_value(name, take_value(), line);
    check_limit(std::ssize(node.properties), kMaxProperties, "properties in a node");
  }

  std::string take_value() {
    check_limit(++values_, kMaxSgfValues, "values in a game");
    const int first_line = line_;
    std::string value;
    for (int open_brackets = 0; !rest_.empty() && value.size() <= kMaxSgfValueBytes;) {
      char c = take();
      if (c == '[') ++open_brackets;
      if (c == ']') {
        // Some servers copy "name [3k]: hello" into a comment as it is.
        if (open_brackets-- == 0 || goes_on_as_sgf(rest_)) return value;
        warn("a ']' with no backslash is read as text");
      }
      const bool is_escape = c == '\\' && !rest_.empty();
      if (is_escape) c = take();
      if (!is_escape || c != '\n') value += c;
    }
    if (rest_.empty()) throw Error("line {}: the file ends inside a value", first_line);
    throw Error("line {}: the limit is {} MB in a value", first_line, kMaxSgfValueBytes >> 20);
  }

  const DecodedSgf file_;
  std::string_view rest_;
  int line_ = 1;

  SgfTree tree_;
  std::set<std::string_view> warned_;
  int values_ = 0;
  int node_ = 0;
  bool is_in_node_ = true;  // False just after a parenthesis.
};

}  // namespace

void parse_sgf_trees(std::string_view bytes, const SgfTreeVisitor& visit,
                     int64_t max_unpacked_bytes) {
  if (!is_zip(bytes)) {
    if (!parse_server_records(bytes, visit)) Parser(bytes).parse(visit);
    return;
  }
  int games = 0;
  const auto parse_member = [&](const std::string& member, const auto& unpack) {
    try {
      const int earlier_games = games;
      parse_sgf_trees(unpack(), [&](SgfTree tree) {
        if (++games > kMaxSgfGames) throw Error("the limit is {} games in a file", kMaxSgfGames);
        tree.origin = member;
        visit(std::move(tree));
      });
      if (games == earlier_games) throw Error("it holds no game record");
    } catch (const Error& error) {
      throw Error("{}: {}", one_line(member), error.what());
    }
  };
  for_each_record_member(bytes, max_unpacked_bytes, parse_member);
}

}  // namespace keima
