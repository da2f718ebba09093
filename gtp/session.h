#pragma once

#include <array>
#include <iosfwd>

#include "base/os/line_reader.h"
#include "engine/player.h"
#include "gtp/game.h"
#include "gtp/game_saver.h"
#include "gtp/gtp_options.h"
#include "net/eval/gpu_engine.h"

namespace keima {

constexpr size_t kMaxGtpLineBytes = 1 << 16;

// All that GTP commands work on.
struct Session {
  Player engine;
  Game game;
  GameSaver saver;
  LineReader input;
  std::ostream& output;
  GtpOptions options = {};
  std::array<Clock, 2> clocks = {};
  // The position after the engine's last move, while it is worth thinking about.
  std::optional<Position> pondered = {};
  std::string id = {};  // Of the command that is running.
  bool is_streaming = false;
  bool force = false;                            // `printsgf` may replace any file.
  double default_visits = PlayOptions().visits;  // They return when a client lifts its time limit.
  // The rules that the last `loadsgf` left, and those that held before records changed them.
  std::optional<Rules> loaded_rules = {};
  Rules own_rules = {};
  WarmUp warm_up = {};

  // Opens the reply if need be, and sends a line of it. The command must not fail after this.
  void stream(std::string_view line);
  void open_stream();
  void start_new_game();
};

}  // namespace keima
