#include "app/files/problem_file.h"

#include <spdlog/spdlog.h>

#include "app/output/console.h"
#include "base/error.h"
#include "base/os/system.h"
#include "base/text.h"
#include "core/notation.h"
#include "records/sgf/reader.h"

namespace keima {
namespace {

ProblemFile problem_of(const SgfTree& tree, std::optional<int64_t> before, bool stops_at_set_up) {
  ProblemFile problem{read_main_line(tree), {}};
  SgfGame& game = problem.game;
  if (before && *before > std::ssize(game.moves) + 1) {
    throw UsageError("--move {} is past the end of the game, which has {}", *before,
                     counted(std::ssize(game.moves), "move"));
  }
  const bool is_set_up = stops_at_set_up && !game.setup.empty() && game.handicap == 0;
  if (before || is_set_up) truncate(game, before.value_or(1) - 1);
  replay_as_recorded(game, rules_of(game), &game.warnings);
  size_t moves_left = game.moves.size();
  for (const int index : tree.main_line()) {
    if (tree.nodes[index].move() != nullptr && moves_left-- == 0 && index > 0) break;
    problem.nodes.push_back(tree.nodes[index]);
  }
  return problem;
}

}  // namespace

Flag move_flag() { return {"move", "N", "", "Take the position before this move"}; }

Flag safe_flag() { return {"safe", "VERTEX,...", "", "Take these stones' chains as safe"}; }

std::vector<Move> named_stones(const CommandLine& line, const Board& board) {
  std::vector<Move> stones;
  std::string named = line.text("safe").value_or("");
  std::ranges::replace(named, ',', ' ');
  for (const std::string& word : split_words(named)) {
    const std::optional<Move> stone = parse_vertex(word, board.shape());
    if (!stone || stone->is_pass() || board.at(*stone) == Color::empty)
      throw UsageError("--safe needs stones, and there is none at '{}'", word);
    stones.push_back(*stone);
  }
  return stones;
}

void for_each_problem(const CommandLine& line, bool stops_at_set_up,
                      const std::function<void(const ProblemFile&)>& answer) {
  const std::optional<int64_t> before = line.count("move");
  std::vector<SgfTree> trees;
  read_sgf_trees(line.operand(), [&](const SgfTree& tree) { trees.push_back(tree); });
  const bool is_collection = trees.size() > 1;
  int failures = 0;
  for (int number = 1; number <= std::ssize(trees); ++number) {
    const std::string place =
        is_collection ? fmt::format("{}, game {}", line.operand(), number) : line.operand();
    if (is_collection && !line.has("json"))
      print_line(fmt::format("{}Game {} of {}", number > 1 ? "\n" : "", number, trees.size()));
    try {
      ProblemFile problem = problem_of(trees[number - 1], before, stops_at_set_up);
      problem.number = number;
      for (const std::string& warning : problem.game.warnings)
        spdlog::warn("{}: {}", place, warning);
      answer(problem);
    } catch (const Error& error) {
      require_standard_output();
      if (!is_collection && dynamic_cast<const UsageError*>(&error) != nullptr) throw;
      if (!is_collection) throw Error("{}: {}", place, error.what());
      spdlog::error("{}: {}", place, error.what());
      if (line.has("json")) print_json({{"game", number}, {"error", error.what()}});
      ++failures;
    }
  }
  if (failures > 0)
    throw Error("{} of {} got no answer", failures, counted(std::ssize(trees), "game"));
}

}  // namespace keima
