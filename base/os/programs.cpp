#include "base/os/programs.h"

#include <vector>

#include "base/build_info.h"
#include "base/os/process.h"

namespace keima {
namespace {

constexpr double kProgramPollSeconds = 0.2;
constexpr size_t kSha256Digits = 64;

// From curl's manual.
constexpr int kCurlPartialFile = 18;
constexpr int kCurlHttpError = 22;
constexpr int kCurlRangeError = 33;
constexpr int kCurlBadResume = 36;
constexpr int kCurlReceiveError = 56;

}  // namespace

void read_url(const std::string& url, int64_t offset,
              const std::function<void(std::string_view)>& receive) {
  // --disable must be first. It keeps a user's .curlrc from changing what goes to stdout.
  std::vector<std::string> words = {"curl",         "--disable", "--silent",  "--fail",
                                    "--show-error", "--globoff", "--location"};
  const auto add = [&](const char* flag, const std::string& value) {
    words.insert(words.end(), {flag, value});
  };
  add("--proto", "=http,https,file");
  add("--proto-redir", "=http,https");
  add("--user-agent", fmt::format("Keima/{}", version()));
  add("--connect-timeout", "30");
  // Together these end a transfer that has stalled for a minute.
  add("--speed-limit", "1");
  add("--speed-time", "60");
  if (offset > 0) add("--continue-at", std::to_string(offset));
  add("--url", url);

  ChildProcess curl(words);
  for (bool goes_on = true; goes_on;) {
    std::string bytes;
    goes_on = curl.read(bytes, kProgramPollSeconds);
    receive(bytes);
  }
  const int status = curl.wait();
  if (status == 0) return;
  const std::string ending = "curl " + curl.post_mortem();
  // HTTP's status 416 says that the file ends before the offset.
  const bool is_past_end = status == kCurlHttpError && ending.find(": 416") != std::string::npos;
  if (status == kCurlRangeError || status == kCurlBadResume || is_past_end)
    throw CannotResumeError("{}", ending);
  const bool is_cut_short = status == kCurlPartialFile || status == kCurlReceiveError;
  throw Error("{}{}", is_cut_short ? "it was cut short: " : "", ending);
}

std::string sha256_of(const Path& file) {
  ChildProcess program(std::vector<std::string>{"sha256sum", "--", file.string()});
  std::string output;
  while (program.read(output, kProgramPollSeconds)) continue;
  if (program.wait() != 0)
    throw Error("cannot check {}: sha256sum {}", file.string(), program.post_mortem());
  // A backslash comes first if the file's name had to be escaped.
  return output.substr(output.starts_with('\\') ? 1 : 0, kSha256Digits);
}

}  // namespace keima
