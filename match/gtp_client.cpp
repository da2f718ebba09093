#include "match/gtp_client.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "base/stopwatch.h"
#include "base/text.h"

namespace keima {
namespace {

constexpr size_t kMaxReplyBytes = 1 << 20;
constexpr double kPollSeconds = 0.05;
constexpr double kQuitSeconds = 1;
constexpr double kSlowStartSeconds = 10;

// A banner of equals signs does not.
bool starts_reply(std::string_view line) {
  return (line[0] == '=' || line[0] == '?') && (line.size() == 1 || line[1] != line[0]);
}

}  // namespace

GtpClient::~GtpClient() {
  if (awaits_reply_ || !process_.write("quit\n")) return;
  const Stopwatch clock;
  while (clock.seconds() < kQuitSeconds && process_.read(output_, kPollSeconds)) output_.clear();
}

GtpClient::Reply GtpClient::ask(const std::string& command, double seconds) {
  const Stopwatch clock;
  awaits_reply_ = true;
  bool has_said_so = false;
  for (bool alive = process_.write(command + "\n");;) {
    if (should_stop_()) throw Interrupted();
    if (!alive) throw EngineFault("crashed at '{}': it {}", command, process_.post_mortem());
    alive = process_.read(output_, std::min(kPollSeconds, seconds - clock.seconds()));
    if (output_.size() > kMaxReplyBytes) {
      throw EngineFault("flooded its output with over {} MB at '{}'", kMaxReplyBytes >> 20,
                        command);
    }
    if (std::optional<Reply> reply = take_reply()) {
      awaits_reply_ = false;
      has_replied_ = true;
      spdlog::debug("{} {}: {} {} {}", name_, process_.id(), command, reply->success ? '=' : '?',
                    one_line(reply->text));
      return std::move(*reply);
    }
    if (!has_replied_ && !has_said_so && clock.seconds() > kSlowStartSeconds) {
      spdlog::info("Waiting for {} to answer. Does its command start it in GTP mode?", name_);
      has_said_so = true;
    }
    if (alive && clock.seconds() >= seconds) {
      throw EngineTimeout("gave no reply to '{}' in {:.3g} seconds", command, seconds);
    }
  }
}

// Lines before the reply are skipped, since some engines chat on stdout.
std::optional<GtpClient::Reply> GtpClient::take_reply() {
  std::erase(output_, '\r');
  size_t start = 0;
  while (start < output_.size() && !starts_reply(std::string_view(output_).substr(start))) {
    start = std::min(output_.find('\n', start), output_.size()) + 1;
  }
  const size_t end = output_.find("\n\n", start);
  if (end == std::string::npos) return std::nullopt;
  Reply reply{output_[start] == '=',
              std::string(trim(std::string_view(output_).substr(start + 1, end - start)))};
  output_.erase(0, end + 2);
  return reply;
}

}  // namespace keima
