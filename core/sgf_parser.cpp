#include "core/sgf_parser.h"

#include <utility>

#include "base/error.h"
#include "base/text.h"

namespace keima {
namespace {

constexpr std::string_view kLetters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

// It keeps a count of depth and does not recurse, since some servers nest every move.
class Parser {
 public:
  explicit Parser(std::string_view text) : rest_(text) {}

  bool find_game() {
    while (!rest_.empty()) {
      if (take() == '(' && starts_game(rest_.substr(0, 100))) return true;
    }
    return false;
  }

  // The first variation is the main one, so the line ends at the first closing parenthesis.
  std::vector<SgfNode> main_line() {
    std::vector<SgfNode> nodes(1);
    std::string name;
    bool on_main_line = true;
    for (int depth = 1; depth > 0 && !rest_.empty();) {
      const char c = take();
      if (c == '(') ++depth;
      if (c == ')') --depth;
      on_main_line &= c != ')';
      if (c == '[') {
        const int line = line_;
        std::string value = take_value();
        if (!on_main_line) continue;
        if (!name.empty()) nodes.back().push_back({std::exchange(name, ""), {}, line});
        if (nodes.back().empty()) throw Error("line {}: a value has no property name", line);
        nodes.back().back().values.push_back(std::move(value));
      } else if (on_main_line && c == ';' && !nodes.back().empty()) {
        nodes.emplace_back();
      } else if (on_main_line && c >= 'A' && c <= 'Z') {
        // Old files spell names out, as in AddBlack.
        name += c;
      }
    }
    return nodes;
  }

 private:
  // Some writers leave the first semicolon out, and a mail header may hold a parenthesis.
  static bool starts_game(std::string_view text) {
    text = trim(text);
    const size_t name_end = text.find_first_not_of(kLetters);
    return text.starts_with(';') ||
           (name_end > 0 && name_end < text.size() && text[name_end] == '[');
  }

  // Every kind of line end becomes '\n'.
  char take() {
    char c = rest_.front();
    rest_.remove_prefix(c == '\r' && rest_.starts_with("\r\n") ? 2 : 1);
    if (c == '\r') c = '\n';
    if (c == '\n') ++line_;
    return c;
  }

  // Each value is decoded by itself, so that one damaged text does not spoil the others.
  std::string take_value() {
    const int first_line = line_;
    std::string value;
    while (!rest_.empty()) {
      char c = take();
      if (c == ']') return to_utf8(value);
      const bool is_escape = c == '\\' && !rest_.empty();
      if (is_escape) c = take();
      if (!is_escape || c != '\n') value += c;
    }
    throw Error("line {}: the file ends inside a value", first_line);
  }

  std::string_view rest_;
  int line_ = 1;
};

}  // namespace

std::vector<std::vector<SgfNode>> parse_main_lines(std::string_view bytes) {
  const bool is_utf16 = bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff");
  const std::string converted = is_utf16 ? to_utf8(bytes) : "";
  Parser parser(is_utf16 ? std::string_view(converted) : bytes);
  std::vector<std::vector<SgfNode>> games;
  while (parser.find_game()) games.push_back(parser.main_line());
  return games;
}

}  // namespace keima
