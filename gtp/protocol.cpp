#include "gtp/protocol.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <ostream>

#include "base/error.h"
#include "base/text.h"
#include "gtp/commands/commands.h"

namespace keima {
namespace {

// Without its comment, its control characters, or the byte-order mark of a script from Windows.
std::string cleaned(std::string line) {
  for (const std::string_view mark : {"\xef\xbb\xbf", "\xff\xfe", "\xfe\xff"}) {
    if (line.starts_with(mark)) line.erase(0, mark.size());
  }
  line.erase(std::min(line.find('#'), line.size()));
  std::ranges::replace(line, '\t', ' ');
  std::erase_if(line, [](unsigned char c) { return std::iscntrl(c) != 0; });
  return line;
}

bool is_id(const std::string& word) {
  return std::ranges::all_of(word, [](unsigned char c) { return std::isdigit(c) != 0; });
}

// Whether the line holds no command, or one that needs neither the network nor a game.
bool is_introduction(const std::string& line) {
  constexpr std::array<std::string_view, 6> kIntroductions = {
      "protocol_version", "name", "version", "known_command", "list_commands", "quit"};
  const std::vector<std::string> words = split_words(cleaned(line));
  const size_t name = !words.empty() && is_id(words[0]) ? 1 : 0;
  return name >= words.size() || std::ranges::count(kIntroductions, words[name]) > 0;
}

// It may be for the wrong board, so it stops when a command comes.
void warm_up_while_idle(Session& session) {
  Evaluator& evaluator = session.engine.evaluator();
  const Shape shape = session.game.position().shape();
  while (session.warm_up.is_due(evaluator, shape) && evaluator.capabilities(shape).suits_board &&
         !session.input.is_ready())
    session.warm_up.step(evaluator, shape);
}

// False after `quit`.
bool answer(Session& session, const std::string& line) {
  // The reader has cut such a line short, which only a comment can bear.
  const bool is_cut = std::min(line.find('#'), line.size()) > kMaxGtpLineBytes;
  const std::vector<std::string> all_words = split_words(cleaned(line));
  if (all_words.empty() && !is_cut) return true;
  session.id = !all_words.empty() && is_id(all_words[0]) ? all_words[0] : "";
  session.is_streaming = false;
  const auto words = std::span(all_words).subspan(session.id.empty() ? 0 : 1);
  std::ostream& output = session.output;
  try {
    if (is_cut) throw Error("the line is over {} bytes", kMaxGtpLineBytes);
    if (words.empty()) throw Error("unknown command");
    const std::string reply = run_gtp_command(session, words[0], words.subspan(1));
    // A client starts the clock only after our reply to its last command of the set-up.
    if (!is_introduction(line))
      session.warm_up.finish(session.engine.evaluator(), session.game.position().shape());
    if (!session.is_streaming) output << '=' << session.id << ' ';
    if (!session.is_streaming || !reply.empty()) output << reply << '\n';
    output << '\n' << std::flush;
  } catch (const Error& error) {
    // Only a failing network comes to this, and the reply can no longer say so.
    if (session.is_streaming) throw;
    output << '?' << session.id << ' ' << one_line(error.what()) << "\n\n" << std::flush;
    return true;
  }
  if (session.saver.is_saving()) session.saver.save(session.game.record());
  return words[0] != "quit";
}

}  // namespace

void Session::open_stream() {
  if (!std::exchange(is_streaming, true)) output << '=' << id << '\n' << std::flush;
}

void Session::stream(std::string_view line) {
  open_stream();
  output << line << '\n' << std::flush;
}

void Session::start_new_game() {
  engine.start_new_game(game.position());
  saver.start_new_game();
  clocks.fill(Clock(clocks[0].control()));
  pondered.reset();
}

bool answer_introductions(Session& session, const std::function<bool()>& is_loaded) {
  while (true) {
    if (session.input.is_ready()) {
      const std::deque<std::string>& lines = session.input.waiting();
      if (lines.empty()) return false;
      if (!is_introduction(lines.front())) return true;
      if (!answer(session, session.input.next().value_or(""))) return false;
    } else if (is_loaded()) {
      return true;
    }
  }
}

void serve_gtp(Session& session) {
  while (true) {
    warm_up_while_idle(session);
    const bool ponders = session.options.ponder && session.pondered == session.game.position();
    if (ponders && !session.input.is_ready())
      session.engine.ponder(session.game.position(), [&] { return session.input.is_ready(); });
    const std::optional<std::string> line = session.input.next();
    if (!line || !answer(session, *line) || !session.output) return;
  }
}

}  // namespace keima
