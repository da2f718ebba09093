#include <fmt/ranges.h>

#include <ranges>
#include <utility>

#include "api/networks.h"
#include "api/settings.h"
#include "app/commands/commands.h"
#include "app/files/problem_file.h"
#include "app/flags.h"
#include "app/output/console.h"
#include "base/error.h"
#include "base/text.h"
#include "core/notation.h"
#include "endgame/life_and_death.h"
#include "engine/ending/dead_stones.h"
#include "variants/exact_endgames.h"

namespace keima {
namespace {

constexpr double kUsualSolveSeconds = 10;
// The rest is for giving its memory back.
constexpr double kShareForSearch = 0.97;
// In the order of GroupStatus.
constexpr std::array kGroupStatusNames = {"lives", "dies", "ko", "seki", "unknown"};
constexpr std::array kGroupFates = {"lives", "dies", "depends on a ko", "lives in seki",
                                    "has an unknown fate, as the search ran out of time or memory"};

Move target_of(const CommandLine& line, const ProblemFile& problem, const Board& board) {
  if (const std::optional<std::string> text = line.text("target")) {
    const std::optional<Move> target = parse_vertex(*text, board.shape());
    if (!target || target->is_pass()) throw UsageError("--target '{}' is not on the board", *text);
    return *target;
  }
  for (const SgfNode& node : std::views::reverse(problem.nodes)) {
    for (const Move point : marked_points(node, board.shape(), "MA")) {
      if (board.at(point) != Color::empty) return point;
    }
  }
  throw Error("no stone is marked with MA; name one with --target");
}

Solution solve_position(const CommandLine& line, const Position& position, Move target,
                        Evaluator& evaluator, const std::function<bool()>& is_late) {
  const DeadStoneEstimate view = network_estimate(position, evaluator);
  const auto is_doubted = [&](Move stone) {
    const int index = position.shape().index(stone);
    const auto side = static_cast<float>(sign(position.board().at(stone)));
    return side * (view.ownership[0][index] + view.ownership[1][index]) < 0;
  };
  const ProblemAdvice advice{named_stones(line, position.board()), is_doubted,
                             [&](const Position& at) { return evaluator.evaluate(at).policy; }};
  return solve_life_and_death(position, target, advice, is_late);
}

void print_solution(const CommandLine& line, int game, const Position& position, Move target,
                    const Solution& solution) {
  const auto name = [](Color player) { return player == Color::black ? "Black" : "White"; };
  const auto status = static_cast<int>(solution.status);
  const std::string stone = vertex_text(target, position.shape());
  const char* owner = name(position.board().at(target));
  const std::string move = solution.move ? vertex_text(*solution.move, position.shape()) : "";
  const std::vector<std::string> moves = vertex_list(solution.line, position.shape());
  const std::vector<std::string> safe = vertex_list(solution.assumed_safe, position.shape());
  if (line.has("json")) {
    return print_json({{"status", kGroupStatusNames[status]},
                       {"move", solution.move ? nlohmann::ordered_json(move) : nullptr},
                       {"line", moves},
                       {"safe", safe},
                       {"nodes", solution.nodes},
                       {"target", stone},
                       {"owner", lower_case(owner)},
                       {"to_move", lower_case(name(position.to_move()))},
                       {"game", game}});
  }
  print_line(fmt::format("{}\n\n{} to play: {}'s group at {} {}", board_text(position.board()),
                         name(position.to_move()), owner, stone, kGroupFates[status]));
  if (solution.move) print_line("Key move: " + move);
  if (!moves.empty()) print_line(fmt::format("Main line: {}", fmt::join(moves, " ")));
  if (!safe.empty()) print_line(fmt::format("Taken as safe: {}", fmt::join(safe, " ")));
}

void run_solve(const CommandLine& line) {
  // The first problem's time includes the program's start.
  std::optional<Stopwatch> clock = Stopwatch();
  const Settings settings(line.settings(), {"engine", "game.komi", "play.komi_reach"});
  const double seconds = line.number("seconds", kUsualSolveSeconds, 0, kNoLimit);
  const auto evaluator =
      playing_evaluator(playing_network(line), settings.engine.resolved(), settings.play);
  for_each_problem(line, true, [&](const ProblemFile& problem) {
    const Stopwatch own = std::exchange(clock, std::nullopt).value_or(Stopwatch());
    Position position = replay_as_recorded(problem.game, rules_named("chinese"));
    position.set_rules(position.rules(), static_cast<float>(settings.game.komi));
    const Move target = target_of(line, problem, position.board());
    const Solution solution = solve_position(line, position, target, *evaluator, [&] {
      return own.seconds() >= kShareForSearch * seconds;
    });
    print_solution(line, problem.number, position, target, solution);
  });
}

}  // namespace

Command solve_command() {
  return {"solve",
          "FILE",
          "Prove whether an enclosed group lives",
          "The answer is lives, dies, ko, seki, or unknown when time runs out. The group is marked "
          "with MA,\nand PL says who plays.\n\n"
          "  keima solve problem.sgf\n"
          "  keima solve game.sgf --move 120 --target B2 --seconds 60\n",
          with_engine_flags({{"target", "VERTEX", "", "A stone of the group"},
                             {"seconds", "S", "", "The most time for each problem (default 10)"},
                             move_flag(),
                             safe_flag(),
                             playing_net_flag(),
                             json_flag()}),
          run_solve};
}

}  // namespace keima
