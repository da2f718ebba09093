#include "base/os/process.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>
#include <wordexp.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <cmath>
#include <csignal>
#include <cstdlib>
#include <system_error>
#include <thread>
#include <utility>

#include "base/error.h"
#include "base/text.h"

namespace keima {
namespace {

constexpr size_t kKeptErrorBytes = 400;
// It leads the child's process group, and its input closes only when we are gone.
constexpr const char* kGuardCommand = "trap '' HUP INT TERM; read line; kill -s KILL 0";

[[noreturn]] void fail(int cause) {
  throw Error("cannot start a process: {}", std::generic_category().message(cause));
}

void close_once(int& descriptor) {
  if (descriptor >= 0) close(std::exchange(descriptor, -1));
}

// The child's end of a pipe, whose other end goes to `ours` and never blocks.
struct ChildEnd {
  ChildEnd(int& ours, bool child_reads) {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) fail(errno);
    descriptor = ends[child_reads ? 0 : 1];
    ours = ends[child_reads ? 1 : 0];
    fcntl(ours, F_SETFL, O_NONBLOCK);
  }
  ChildEnd(const ChildEnd&) = delete;
  ChildEnd& operator=(const ChildEnd&) = delete;
  ~ChildEnd() { close(descriptor); }

  int descriptor;
};

std::vector<std::string> shell_words(const std::string& command) {
  return {"/bin/sh", "-c", command};
}

// A stream of -1 is /dev/null, and a group of 0 is a new one.
int spawn(std::vector<std::string> words, const std::array<int, 3>& streams, int group) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int stream = 0; stream < 3; ++stream) {
    if (streams[stream] >= 0) {
      posix_spawn_file_actions_adddup2(&actions, streams[stream], stream);
    } else {
      posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
    }
  }
  sigset_t restored;
  sigemptyset(&restored);
  sigaddset(&restored, SIGPIPE);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);
  posix_spawnattr_setpgroup(&attributes, group);
  posix_spawnattr_setsigdefault(&attributes, &restored);

  std::vector<char*> arguments(words.size() + 1, nullptr);
  for (size_t index = 0; index < words.size(); ++index) arguments[index] = words[index].data();
  pid_t process = 0;
  const int cause =
      posix_spawnp(&process, arguments[0], &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (cause == ENOENT) throw Error("the program {} is not installed, or not on the PATH", words[0]);
  if (cause != 0) fail(cause);
  return process;
}

// Appends what is there now. Closes the descriptor at the end of its stream.
void read_some(int& descriptor, std::string& text) {
  if (descriptor < 0) return;
  std::array<char, 1 << 16> buffer;
  const ssize_t count = ::read(descriptor, buffer.data(), buffer.size());
  if (count > 0) text.append(buffer.data(), count);
  if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR)) close_once(descriptor);
}

// Leaves the process unreaped. `si_pid` is 0 while it runs.
siginfo_t ending_of(int process) {
  siginfo_t ending{};
  waitid(P_PID, process, &ending, WEXITED | WNOHANG | WNOWAIT);
  return ending;
}

}  // namespace

ChildProcess::ChildProcess(const std::string& command) : ChildProcess(shell_words(command)) {}

ChildProcess::ChildProcess(const std::vector<std::string>& words) {
  try {
    start(words);
  } catch (const Error&) {
    end();
    throw;
  }
}

void ChildProcess::start(const std::vector<std::string>& words) {
  // Writing to a child that has died must not end us.
  std::signal(SIGPIPE, SIG_IGN);
  const ChildEnd lifeline(lifeline_, true);
  const ChildEnd input(input_, true);
  const ChildEnd output(output_, false);
  const ChildEnd errors(errors_, false);
  guard_ = spawn(shell_words(kGuardCommand), {lifeline.descriptor, -1, -1}, 0);
  child_ = spawn(words, {input.descriptor, output.descriptor, errors.descriptor}, guard_);
}

bool ChildProcess::write(std::string_view text) {
  return ::write(input_, text.data(), text.size()) == std::ssize(text);
}

bool ChildProcess::read(std::string& output, double seconds) {
  if (output_ < 0) return false;
  std::array<pollfd, 2> streams = {{{output_, POLLIN, 0}, {errors_, POLLIN, 0}}};
  poll(streams.data(), streams.size(), static_cast<int>(std::ceil(1000 * std::max(seconds, 0.0))));
  read_errors();
  // What it has started may keep the pipe open after it has gone.
  const bool had_ended = ending_of(child_).si_pid != 0;
  const size_t before = output.size();
  read_some(output_, output);
  return output_ >= 0 && !(had_ended && output.size() == before);
}

void ChildProcess::read_errors() {
  read_some(errors_, last_errors_);
  if (last_errors_.size() > kKeptErrorBytes) {
    last_errors_.erase(0, last_errors_.size() - kKeptErrorBytes);
  }
}

void ChildProcess::ask_to_stop() const { kill(child_, SIGTERM); }

int ChildProcess::wait() const {
  siginfo_t ending{};
  while (waitid(P_PID, child_, &ending, WEXITED | WNOWAIT) != 0 && errno == EINTR) continue;
  return ending.si_code == CLD_EXITED ? ending.si_status : -1;
}

std::string ChildProcess::post_mortem() {
  // Its streams close a moment before it has ended.
  for (int tries = 0; tries < 20 && ending_of(child_).si_pid == 0; ++tries)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  const siginfo_t ending = ending_of(child_);
  read_errors();
  end();
  std::string text = "closed its streams";
  if (ending.si_pid != 0) {
    text = ending.si_code == CLD_EXITED ? fmt::format("exited with status {}", ending.si_status)
                                        : fmt::format("died of signal {}", ending.si_status);
  }
  std::string_view words = trim(last_errors_);
  // The oldest line has lost its start.
  if (last_errors_.size() == kKeptErrorBytes) words.remove_prefix(words.find('\n') + 1);
  return words.empty() ? text : fmt::format("{} ({})", text, one_line(to_utf8(words)));
}

void ChildProcess::end() {
  if (guard_ > 0) kill(-guard_, SIGKILL);
  // The child may have left the group.
  if (child_ > 0) kill(child_, SIGKILL);
  for (int* process : {&child_, &guard_}) {
    while (*process > 0 && waitpid(*process, nullptr, 0) < 0 && errno == EINTR) continue;
    *process = -1;
  }
  for (int* descriptor : {&lifeline_, &input_, &output_, &errors_}) close_once(*descriptor);
}

std::vector<std::string> split_as_shell(const std::string& text) {
  wordexp_t split{};
  if (wordexp(text.c_str(), &split, WRDE_NOCMD | WRDE_UNDEF) != 0) {
    throw UsageError(
        "'{}' has an open quote, an unset variable, or an unquoted sign that a shell would act on",
        one_line(text));
  }
  std::vector<std::string> words(split.we_wordv, split.we_wordv + split.we_wordc);
  wordfree(&split);
  return words;
}

void open_in_browser(const std::string& url) {
  // With no desktop, xdg-open would start a text browser.
  if (std::getenv("DISPLAY") == nullptr && std::getenv("WAYLAND_DISPLAY") == nullptr) return;
  const std::string command = "xdg-open " + shell_quote(url) + " &";
  waitpid(spawn(shell_words(command), {-1, -1, -1}, 0), nullptr, 0);
}

}  // namespace keima
