#include "app/problem_file.h"

#include <spdlog/spdlog.h>

#include "base/error.h"
#include "base/text.h"
#include "core/notation.h"
#include "core/sgf_reader.h"

namespace keima {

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
