#include "gtp/protocol.h"

#include <algorithm>
#include <cctype>
#include <istream>
#include <optional>
#include <ostream>

#include "base/error.h"
#include "base/text.h"
#include "gtp/commands.h"

namespace keima {
namespace {

constexpr size_t kMaxLineBytes = 1 << 16;

// Without its comment and control characters, and cut just past the limit.
std::optional<std::string> read_line(std::istream& input) {
  if (input.peek() == EOF) return std::nullopt;
  std::string line;
  bool in_comment = false;
  for (int c = input.get(); c != EOF && c != '\n'; c = input.get()) {
    in_comment |= c == '#';
    if (in_comment || line.size() > kMaxLineBytes || (std::iscntrl(c) != 0 && c != '\t')) continue;
    line += static_cast<char>(c);
  }
  return line;
}

bool is_id(const std::string& word) {
  return std::ranges::all_of(word, [](unsigned char c) { return std::isdigit(c) != 0; });
}

}  // namespace

void serve_gtp(Engine& engine, std::istream& input, std::ostream& output) {
  while (const std::optional<std::string> line = read_line(input)) {
    // A script saved on Windows may begin with a byte-order mark.
    const std::vector<std::string> all_words = split_words(to_utf8(*line));
    if (all_words.empty()) continue;
    const std::string id = is_id(all_words[0]) ? all_words[0] : "";
    const auto words = std::span(all_words).subspan(id.empty() ? 0 : 1);
    try {
      if (line->size() > kMaxLineBytes) throw Error("the line is over {} bytes", kMaxLineBytes);
      if (words.empty()) throw Error("unknown command");
      const std::string reply = run_gtp_command(engine, words[0], words.subspan(1));
      output << '=' << id << ' ' << reply << "\n\n" << std::flush;
      if (words[0] == "quit") return;
    } catch (const Error& error) {
      output << '?' << id << ' ' << error.what() << "\n\n" << std::flush;
    }
  }
}

}  // namespace keima
