#pragma once

#include <string>
#include <string_view>

namespace keima {

// A shell command with pipes to its standard streams. It ends, with all that it has started, when
// this is destroyed or our process dies in any way.
class ChildProcess {
 public:
  explicit ChildProcess(const std::string& command);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess() { end(); }

  int id() const { return child_; }
  // Never waits. False if the child has stopped reading.
  bool write(std::string_view text);
  // Waits up to `seconds` for output, and appends some of it. False once no more will come.
  bool read(std::string& output, double seconds);
  // Ends the child, and says how it had ended itself and what it last wrote to stderr.
  std::string post_mortem();

 private:
  void start(const std::string& command);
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

// Leaves it to the desktop, if there is one. The browser outlives us.
void open_in_browser(const std::string& url);

}  // namespace keima
