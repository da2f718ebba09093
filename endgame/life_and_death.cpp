#include "endgame/life_and_death.h"

#include <algorithm>

#include "base/error.h"
#include "core/notation.h"
#include "core/pass_alive.h"
#include "endgame/proof_search.h"

namespace keima {
namespace {

// A space with more empty points is no part of a problem.
constexpr int kLargestInnerSpace = 12;
constexpr int kLibertiesOnOpenBoard = 2;
constexpr int kLibertiesElsewhere = 5;
constexpr int kMostEmptyInProblem = 40;

// The attacker's stones divide the rest of the board. The target's part is inside, and the largest
// of the others, with any that are large, outside. A chain needs liberties there to be a wall.
CellSet wall_around(const Board& board, Cell target, const ProblemAdvice& advice) {
  const int stride = board.stride();
  const Color attacker = opponent(board.at(target));
  const CellSet& stones = board.stones(attacker);
  const CellSet rest = board.points() - stones;
  CellSet open_board;
  CellSet largest;
  for (CellSet left = rest - CellSet::only(target).flooded(rest, stride); left.any();) {
    const CellSet part = CellSet::only(left.first()).flooded(rest, stride);
    left = left - part;
    const CellSet room = part & board.empty_points();
    if (room.count() > kLargestInnerSpace) open_board = open_board | room;
    if (room.count() > largest.count()) largest = room;
  }
  CellSet wall = pass_alive_cells(board, attacker, false) & stones;
  for (const Move stone : advice.safe) wall.add(board.cell(stone));
  wall = (wall & stones).flooded(stones, stride);
  for (CellSet left = stones - wall; left.any();) {
    const Move stone = board.move(left.first());
    const CellSet chain = CellSet::only(left.first()).flooded(stones, stride);
    left = left - chain;
    const CellSet beside = chain.around(stride);
    const bool has_room = (beside & open_board).count() >= kLibertiesOnOpenBoard ||
                          (beside & largest).count() >= kLibertiesElsewhere;
    if (has_room && !(advice.is_doubted && advice.is_doubted(stone))) wall = wall | chain;
  }
  return wall;
}

LocalBoard enclosure_of(const Position& position, Move target, const ProblemAdvice& advice,
                        std::vector<Move>& assumed_safe) {
  const Board& board = position.board();
  const std::string name = vertex_text(target, board.shape());
  if (!board.shape().contains(target) || board.at(target) == Color::empty)
    throw Error("the target, {}, is no stone", name);
  const Cell cell = board.cell(target);
  const CellSet inside = CellSet::only(cell).flooded(
      board.points() - wall_around(board, cell, advice), board.stride());
  const CellSet proven = pass_alive_cells(board, opponent(board.at(cell)), false);
  const CellSet unproven = board.points() - inside - proven;
  (inside.around(board.stride()) & unproven).for_each([&](Cell stone) {
    assumed_safe.push_back(board.move(stone));
  });
  const int empty = (inside & board.empty_points()).count();
  const std::optional<LocalBoard> local =
      LocalBoard::around(board, inside, Owners(board, opponent(board.at(cell))));
  if (local && empty <= kMostEmptyInProblem) return *local;
  throw Error(
      "the group at {} is not enclosed closely: it can reach {} empty points. The limits "
      "are {}, within about 11 by 10, and a wall that is short of liberties does not count",
      name, empty, kMostEmptyInProblem);
}

Move move_at(const LocalBoard& local, int point) {
  return point == kNoPoint ? Move::pass() : local.move(point);
}

std::vector<float> order_after(Position position, const LocalBoard& local,
                               const std::vector<int>& line, const ProblemAdvice& advice) {
  for (const int point : line) position.play(move_at(local, point));
  position.resume();
  const std::vector<float> policy = advice.policy(position);
  std::vector<float> order(128);
  local.start().state.open.for_each(
      [&](int point) { order[point] = policy[position.shape().index(local.move(point))]; });
  return order;
}

}  // namespace

Solution solve_life_and_death(const Position& position, Move target, const ProblemAdvice& advice,
                              const std::function<bool()>& should_stop) {
  Solution solution{GroupStatus::seki};
  const LocalBoard local = enclosure_of(position, target, advice, solution.assumed_safe);
  Problem problem{local, local.point(target), position.board().at(target), position.to_move()};
  local.start().state.empty().for_each([&](int point) {
    if (position.legality(local.move(point)) == Legality::ko) problem.ko = point;
  });
  if (advice.policy) {
    problem.move_order = [&](const std::vector<int>& line) {
      return order_after(position, local, line, advice);
    };
  }

  // Each answer rules out a status, and leaves the line of the player that it favours.
  using Goal = Question::Goal;
  constexpr std::array<std::pair<Question, GroupStatus>, 3> kQuestions = {{
      {{Goal::capture, false}, GroupStatus::dies},
      {{Goal::life, true}, GroupStatus::lives},
      {{Goal::capture, true}, GroupStatus::ko},
  }};
  for (const auto& [question, status] : kQuestions) {
    ProofSearch search(problem, question, should_stop);
    const std::optional<bool> succeeds = search.solve();
    solution.nodes += search.nodes();
    if (!succeeds) return {.nodes = solution.nodes, .assumed_safe = solution.assumed_safe};
    const bool mover_seeks = (question.goal == Goal::life) == (problem.to_move == problem.defender);
    const bool favours_mover = mover_seeks == *succeeds;
    if (favours_mover || !solution.move) {
      solution.line.clear();
      for (const int point : search.main_line()) solution.line.push_back(move_at(local, point));
    }
    if (favours_mover) solution.move = solution.line.empty() ? Move::pass() : solution.line.front();
    if (!*succeeds) continue;
    solution.status = status;
    break;
  }
  return solution;
}

}  // namespace keima
