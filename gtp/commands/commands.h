#pragma once

#include <span>
#include <string>
#include <string_view>

#include "gtp/arguments.h"
#include "gtp/session.h"

namespace keima {

inline constexpr int kAnyNumber = 1 << 16;  // Of arguments.

struct GtpCommand {
  std::string_view name;
  int min_arguments;
  int max_arguments;
  // Gives the reply, or throws an Error whose message is the failure's.
  std::string (*run)(Session&, Arguments);
};

std::span<const GtpCommand> board_commands();
std::span<const GtpCommand> play_commands();
std::span<const GtpCommand> clock_commands();
std::span<const GtpCommand> coupon_commands();
std::span<const GtpCommand> analysis_commands();
std::span<const GtpCommand> setting_commands();

// Chooses and plays a move, or resigns, and gives the reply's word.
std::string generate_move(Session& session, Color player, SearchCallbacks callbacks,
                          MoveRequest request = MoveRequest::play);

std::string run_gtp_command(Session& session, std::string_view name, Arguments arguments);

}  // namespace keima
