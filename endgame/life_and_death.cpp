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
constexpr int kMostEmptyInProblem = 40;

// The attacker's stones divide the rest of the board. The target's part is inside, and the largest
// of the others, with any that are large, outside.
CellSet wall_around(const Board& board, Cell target) {
  const int stride = board.stride();
  const Color attacker = opponent(board.at(target));
  const CellSet rest = board.points() - board.stones(attacker);
  const auto room = [&](const CellSet& part) { return (part & board.empty_points()).count(); };
  CellSet outside;
  CellSet largest;
  for (CellSet left = rest - CellSet::only(target).flooded(rest, stride); left.any();) {
    const CellSet part = CellSet::only(left.first()).flooded(rest, stride);
    left = left - part;
    if (room(part) > kLargestInnerSpace) outside = outside | part;
    if (room(part) > room(largest)) largest = part;
  }
  const CellSet& stones = board.stones(attacker);
  const CellSet safe =
      (outside | largest).around(stride) | pass_alive_cells(board, attacker, false);
  return (safe & stones).flooded(stones, stride);
}

LocalBoard enclosure_of(const Position& position, Move target) {
  const Board& board = position.board();
  const std::string name = vertex_text(target, board.shape());
  if (!board.shape().contains(target) || board.at(target) == Color::empty)
    throw Error("the target, {}, is no stone", name);
  const Cell cell = board.cell(target);
  const CellSet inside =
      CellSet::only(cell).flooded(board.points() - wall_around(board, cell), board.stride());
  const int empty = (inside & board.empty_points()).count();
  const std::optional<LocalBoard> local =
      LocalBoard::around(board, inside, Owners(board, opponent(board.at(cell))));
  if (local && empty <= kMostEmptyInProblem) return *local;
  throw Error(
      "the group at {} is not enclosed closely: it can reach {} empty points. The limits "
      "are {}, within about 11 by 10",
      name, empty, kMostEmptyInProblem);
}

Move move_at(const LocalBoard& local, int point) {
  return point == kNoPoint ? Move::pass() : local.move(point);
}

std::vector<float> order_after(Position position, const LocalBoard& local,
                               const std::vector<int>& line, const MoveAdvice& advice) {
  for (const int point : line) position.play(move_at(local, point));
  position.resume();
  const std::vector<float> policy = advice(position);
  std::vector<float> order(128);
  local.start().state.open.for_each(
      [&](int point) { order[point] = policy[position.shape().index(local.move(point))]; });
  return order;
}

}  // namespace

Solution solve_life_and_death(const Position& position, Move target, const MoveAdvice& advice,
                              const std::function<bool()>& should_stop) {
  const LocalBoard local = enclosure_of(position, target);
  Problem problem{local, local.point(target), position.board().at(target), position.to_move()};
  local.start().state.empty().for_each([&](int point) {
    if (position.legality(local.move(point)) == Legality::ko) problem.ko = point;
  });
  if (advice) {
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
  Solution solution{GroupStatus::seki};
  for (const auto& [question, status] : kQuestions) {
    ProofSearch search(problem, question, should_stop);
    const std::optional<bool> succeeds = search.solve();
    solution.nodes += search.nodes();
    if (!succeeds) return {.nodes = solution.nodes};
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
