#pragma once

#include <optional>
#include <string>

#include "base/os/process.h"
#include "match/match_player.h"

namespace keima {

// The controller's side of GTP, for an engine that is trusted with nothing.
class GtpClient {
 public:
  struct Reply {
    bool success = false;
    std::string text;
  };

  GtpClient(const Competitor& player, MatchPlayer::ShouldStop should_stop)
      : name_(player.name), process_(player.command), should_stop_(std::move(should_stop)) {}
  GtpClient(const GtpClient&) = delete;
  GtpClient& operator=(const GtpClient&) = delete;
  // Gives a sound engine a moment to quit.
  ~GtpClient();

  // Throws an EngineFault, or Interrupted. After either, the engine is of no more use.
  Reply ask(const std::string& command, double seconds);

 private:
  std::optional<Reply> take_reply();

  std::string name_;
  ChildProcess process_;
  MatchPlayer::ShouldStop should_stop_;
  std::string output_;
  bool awaits_reply_ = false;
  bool has_replied_ = false;
};

}  // namespace keima
