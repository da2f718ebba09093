#include <spdlog/spdlog.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "app/command.h"
#include "app/console.h"
#include "app/sgf_files.h"
#include "base/error.h"
#include "base/text.h"
#include "core/notation.h"
#include "core/sgf_cleaning.h"
#include "core/sgf_reader.h"
#include "core/sgf_writer.h"

namespace keima {
namespace {

using Json = nlohmann::ordered_json;

std::vector<std::string> stones_of(const Board& board, Color player) {
  std::vector<std::string> vertices;
  board.for_each_point([&](Move point, Cell cell) {
    if (board.at(cell) == player) vertices.push_back(vertex_text(point, board.shape()));
  });
  std::ranges::sort(vertices);
  return vertices;
}

Json game_json(const Path& file, const SgfGame& game, const Position& end) {
  return {{"file", file.string()},
          {"size", {game.shape.width, game.shape.height}},
          {"komi", game.states_komi ? Json(rounded(game.komi, 1000)) : Json()},
          {"rules", game.rules.empty() ? Json() : Json(game.rules)},
          {"handicap", game.handicap},
          {"moves", game.moves.size()},
          {"black", stones_of(end.board(), Color::black)},
          {"white", stones_of(end.board(), Color::white)},
          {"captures",
           {{"black", end.prisoners_of(Color::black)}, {"white", end.prisoners_of(Color::white)}}},
          {"players", {{"black", game.black_name}, {"white", game.white_name}}},
          {"warnings", game.warnings}};
}

std::string game_text(const Path& file, const SgfGame& game, const Position& end) {
  std::string text =
      fmt::format("{}: {}x{}", one_line(file.string()), game.shape.width, game.shape.height);
  if (!game.rules.empty()) text += fmt::format(", {} rules", game.rules);
  if (game.states_komi) text += fmt::format(", komi {}", game.komi);
  if (game.handicap > 0) text += fmt::format(", handicap {}", game.handicap);
  text += fmt::format(", {}", counted(std::ssize(game.moves), "move"));
  if (!game.result.empty()) text += fmt::format(", result {}", game.result);
  const auto side = [&](std::string_view label, const std::string& name, Color player) {
    return fmt::format("{}: {}{}\n", label, name.empty() ? "" : name + ", ",
                       counted(end.prisoners_of(player), "capture"));
  };
  return fmt::format("{}\n{}{}{}\n", text, side("Black (X)", game.black_name, Color::black),
                     side("White (O)", game.white_name, Color::white), board_text(end.board()));
}

void show_game(const Path& file, const SgfTree& tree, bool as_json) {
  SgfGame game = read_main_line(tree);
  const Position end = replay_as_recorded(game, rules_of(game), &game.warnings);
  if (as_json) return print_json(game_json(file, game, end));
  for (const std::string& warning : game.warnings) spdlog::warn("{}: {}", file.string(), warning);
  print_line(game_text(file, game, end));
}

void process(const SgfInput& input, bool as_json, SgfFailures& failures,
             std::optional<SgfCopies>& copies) {
  const int earlier_failures = failures.count();
  std::string copy;
  read_sgf_trees(input.path, [&](const SgfTree& tree) {
    try {
      show_game(input.path, tree, as_json);
      if (copies) copy += sgf_text(cleaned(tree));
    } catch (const Error& error) {
      failures.add(input.path, fmt::format("{}: {}", input.path.string(), error.what()));
    }
  });
  // A copy that lacked a game could be taken for the whole.
  if (copies && failures.count() == earlier_failures)
    write_file(copies->reserve(input), copy, Sync::later);
}

void run_sgf(const CommandLine& line) {
  SgfFailures failures(line.has("json"));
  const std::vector<SgfInput> inputs = find_sgf_inputs(line.operands(), failures);
  std::optional<SgfCopies> copies;
  if (line.has("out")) copies.emplace(line.required("out"), inputs);
  for (const SgfInput& input : inputs) {
    try {
      process(input, line.has("json"), failures, copies);
    } catch (const Error& error) {
      failures.add(input.path, error.what());
    }
  }
  failures.throw_if_any();
}

}  // namespace

Command sgf_command() {
  return {"sgf",
          "FILE...",
          "Replay SGF files, and write clean copies",
          "It shows where the main line of each game ends. A folder stands for the SGF files under "
          "it.\n"
          "It goes on after a file that it cannot read, and then exits with 1.\n\n"
          "  keima sgf game.sgf\n"
          "  keima sgf downloads --out clean --json\n",
          {{"out", "DIR", "", "Write each file to this folder as FF[4] in UTF-8"}, json_flag()},
          run_sgf};
}

}  // namespace keima
