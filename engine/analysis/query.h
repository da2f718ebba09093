#pragma once

#include <string>
#include <vector>

#include "engine/analysis/analysis_options.h"
#include "records/sgf/game.h"
#include "search/move_bans.h"

namespace keima {

// A request to analyse some positions of one game, as KataGo's analysis protocol makes it.
struct Query {
  // A Position is too large for the many queries that may wait.
  struct Start {
    Shape shape;
    Rules rules = {};
    float komi = 0;
    std::vector<Turn> stones = {};
    Color player = Color::black;

    Position position() const {
      Position start(set_up_board(shape, stones), rules, komi);
      start.set_to_move(player);
      return start;
    }
  };
  struct Wanted {
    int turn = 0;
    int64_t priority = 0;
  };

  std::string id;
  Start start;
  std::vector<Turn> moves = {};
  std::vector<Wanted> turns = {};
  AnalysisOptions options = {};
  double root_temperature = 1;
  MoveBans bans = {};
  double report_seconds = kNoLimit;
  int line_length = 15;
  bool with_ownership = false;
  bool with_moves_ownership = false;
  bool with_policy = false;
  bool with_line_visits = false;
  std::vector<std::pair<std::string, std::string>> warnings = {};  // Each with its field.

  // The playout advantage of the player who is to move.
  double advantage_of(Color player) const {
    const View other = player == Color::black ? View::white : View::black;
    return options.advantage_for == other ? -options.playout_advantage : options.playout_advantage;
  }
  // Whom the figures are for, when that player is to move.
  Color view_for(Color player) const {
    return options.view == View::side_to_move ? player : static_cast<Color>(options.view);
  }
};

}  // namespace keima
