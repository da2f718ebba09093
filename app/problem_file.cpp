#include "app/problem_file.h"

#include <spdlog/spdlog.h>

#include "core/sgf_reader.h"

namespace keima {

Flag move_flag() { return {"move", "N", "", "Take the position before this move"}; }

ProblemFile read_problem(const CommandLine& line, bool stops_at_set_up) {
  const std::optional<int64_t> before = line.count("move");
  std::optional<ProblemFile> problem;
  read_sgf_trees(line.operand(), [&](const SgfTree& tree) {
    if (problem) return;
    SgfGame game = read_main_line(tree);
    const bool is_set_up = stops_at_set_up && !game.setup.empty() && game.handicap == 0;
    if (before || is_set_up) truncate(game, before.value_or(1) - 1);
    replay_as_recorded(game, rules_of(game), &game.warnings);
    for (const std::string& warning : game.warnings)
      spdlog::warn("{}: {}", line.operand(), warning);
    size_t moves_left = game.moves.size();
    problem = {std::move(game), {}};
    for (const int index : tree.main_line()) {
      if (tree.nodes[index].move() != nullptr && moves_left-- == 0 && index > 0) break;
      problem->nodes.push_back(tree.nodes[index]);
    }
  });
  return std::move(problem).value();
}

}  // namespace keima
