// The commands that choose moves and count games.

#include <algorithm>
#include <map>

#include "base/error.h"
#include "base/stopwatch.h"
#include "base/text.h"
#include "core/notation.h"
#include "core/scoring.h"
#include "core/seki.h"
#include "engine/move_comment.h"
#include "gtp/commands/commands.h"

namespace keima {
namespace {

bool is_interrupted(Session& session) {
  return std::ranges::any_of(session.input.waiting(),
                             [](const std::string& line) { return trim(line) == "# interrupt"; });
}

std::string comment_on(const Decision& decision, Color player) {
  const Value black = player == Color::black ? decision.value : decision.value.for_opponent();
  return move_comment(black, decision.visits);
}

std::string genmove(Session& session, Arguments arguments) {
  return generate_move(session, parse_color(arguments[0]), {});
}

std::string genmove_cleanup(Session& session, Arguments arguments) {
  return generate_move(session, parse_color(arguments[0]), {}, MoveRequest::clean_up);
}

std::string reg_genmove(Session& session, Arguments arguments) {
  const Color player = parse_color(arguments[0]);
  const Position position = session.game.position_for(player);
  const SearchCallbacks callbacks{[&] { return is_interrupted(session); }};
  const Decision decision = session.engine.choose_move(
      position, session.clocks[static_cast<int>(player)], MoveRequest::suggest, callbacks);
  return vertex_text(decision.move, position.shape());
}

std::string final_score(Session& session, Arguments /*arguments*/) {
  const Position& position = session.game.position();
  const std::string result = result_text(score(position, session.engine.removed_stones(position)));
  if (position.is_over()) session.game.set_result(position.has_no_result() ? "Void" : result);
  return result;
}

std::string final_status_list(Session& session, Arguments arguments) {
  const std::string wanted = lower_case(arguments[0]);
  const std::vector<std::string> statuses = {"alive",           "dead",           "seki", "dame",
                                             "black_territory", "white_territory"};
  if (std::ranges::count(statuses, wanted) == 0)
    throw Error("syntax error: '{}' is no status", arguments[0]);
  const Position& position = session.game.position();
  const Board& board = position.board();
  const std::vector<Move>& dead = session.engine.removed_stones(position);
  const Owners owners = area_owners(board, dead);
  const Groups groups = survey_groups(board, owners);
  const auto status_of = [&](Move move, Cell cell) {
    if (std::ranges::count(dead, move) > 0) return "dead";
    if (board.has_stone(cell))
      return groups.in_seki[cell] && board.liberties(cell) > 1 ? "seki" : "alive";
    const bool is_taxed = groups.in_seki[cell] && position.rules().tax != Tax::none;
    if (owners[cell] == Color::empty || is_taxed) return "dame";
    return owners[cell] == Color::black ? "black_territory" : "white_territory";
  };

  // A line for each chain.
  std::map<Cell, std::vector<Move>> lines;
  board.for_each_point([&](Move move, Cell cell) {
    if (status_of(move, cell) == wanted) lines[board.chain(cell)].push_back(move);
  });
  std::string text;
  for (const auto& [chain, moves] : lines)
    text += (text.empty() ? "" : "\n") + vertices_text(moves, board.shape());
  return text;
}

std::string stop(Session& session, Arguments /*arguments*/) {
  session.pondered.reset();
  return "";
}

std::string game_over(Session& session, Arguments arguments) {
  if (session.saver.is_saving() && session.game.position().is_over()) final_score(session, {});
  return stop(session, arguments);
}

constexpr GtpCommand kPlayCommands[] = {
    {"genmove", 1, 1, genmove},
    {"reg_genmove", 1, 1, reg_genmove},
    {"kgs-genmove_cleanup", 1, 1, genmove_cleanup},
    {"final_score", 0, 0, final_score},
    {"final_status_list", 1, 1, final_status_list},
    {"stop", 0, 0, stop},
    {"kgs-game_over", 0, kAnyNumber, game_over},
};

}  // namespace

std::string generate_move(Session& session, Color player, SearchCallbacks callbacks,
                          MoveRequest request) {
  const Stopwatch stopwatch;
  Clock& clock = session.clocks[static_cast<int>(player)];
  const Position position = session.game.position_for(player);
  callbacks.should_stop = [&] { return is_interrupted(session); };
  const Decision decision = session.engine.choose_move(position, clock, request, callbacks);
  clock.spend(stopwatch.seconds());
  session.saver.note_player(player, session.options.name);
  session.pondered.reset();

  // The board stays as it is, so that a client which goes on is not a move behind.
  if (decision.resigns) {
    session.game.set_result(player == Color::black ? "W+R" : "B+R");
    return "resign";
  }
  if (!session.game.play({player, decision.move}, comment_on(decision, player)))
    throw Error("the coupons allow that player no move now");
  if (!session.game.position().is_over()) session.pondered = session.game.position();
  return vertex_text(decision.move, position.shape());
}

std::span<const GtpCommand> play_commands() { return kPlayCommands; }

}  // namespace keima
