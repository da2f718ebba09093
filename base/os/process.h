#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace keima {

// A program with pipes to its standard streams. It ends, with all that it has started, when this is
// destroyed or our process dies in any way.
class ChildProcess {
 public:
  // A command for the shell.
  explicit ChildProcess(const std::string& command);
  // A program on the PATH, and its arguments, which no shell sees.
  explicit ChildProcess(const std::vector<std::string>& words);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess() { end(); }

  int id() const { return child_; }
  // Never waits. False if the child has stopped reading.
  bool write(std::string_view text);
  // Waits up to `seconds` for output, and appends some of it. False once no more will come.
  bool read(std::string& output, double seconds);
  // Sends SIGTERM, on which one of Keima's commands saves its work and ends.
  void ask_to_stop() const;
  // Call it once `read` has given false. Gives the exit status, or -1 after a signal.
  int wait() const;
  // Ends the child, and says how it had ended itself and what it last wrote to stderr.
  std::string post_mortem();

 private:
  void start(const std::vector<std::string>& words);
  void read_errors();
  void end();

  int guard_ = -1;
  int child_ = -1;
  int lifeline_ = -1;
  int input_ = -1;
  int output_ = -1;
  int errors_ = -1;
  std::string last_errors_;
};

// The words that a shell would make of the text, with its quotes, variables and `~`. It runs
// nothing, and throws a UsageError for what would.
std::vector<std::string> split_as_shell(const std::string& text);

// Leaves it to the desktop, if there is one. The browser outlives us.
void open_in_browser(const std::string& url);

}  // namespace keima
