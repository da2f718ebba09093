#pragma once

#include <string>
#include <string_view>

#include "base/error.h"
#include "selfplay/game_record.h"

// One game as one checksummed zstd frame. docs/formats.md gives the layout.
namespace keima {

constexpr std::string_view kShardExtension = ".games";
constexpr std::string_view kFrameMagic = "\x28\xb5\x2f\xfd";

std::string to_frame(const GameRecord& game);

// The length of the frame that `bytes` starts with, or 0 if they end before it does.
// Throws if they do not start with a frame.
size_t frame_length(std::string_view bytes);
// Gives a valid game, or throws.
GameRecord from_frame(std::string_view frame);

}  // namespace keima
