#include <spdlog/spdlog.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "app/commands/commands.h"
#include "app/files/sgf_files.h"
#include "app/flags.h"
#include "app/output/console.h"
#include "base/error.h"
#include "base/os/replacing.h"
#include "base/text.h"
#include "core/notation.h"
#include "records/sgf/cleaning.h"
#include "records/sgf/reader.h"

namespace keima {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* kCleanCopy = "clean copy";

std::vector<std::string> stones_of(const Board& board, Color player) {
  std::vector<std::string> vertices;
  board.for_each_point([&](Move point, Cell cell) {
    if (board.at(cell) == player) vertices.push_back(vertex_text(point, board.shape()));
  });
  std::ranges::sort(vertices);
  return vertices;
}

Json game_json(const RecordFile& file, const SgfGame& game, const Position& end) {
  Json json = {
      {"file", file.path.string()},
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
  if (!file.member.empty()) json["member"] = file.member;
  return json;
}

std::string game_text(const RecordFile& file, const SgfGame& game, const Position& end) {
  std::string text =
      fmt::format("{}: {}x{}", one_line(file.name()), game.shape.width, game.shape.height);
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

void show_game(const RecordFile& file, const SgfTree& tree, bool as_json) {
  SgfGame game = read_main_line(tree);
  const Position end = replay_as_recorded(game, rules_of(game), &game.warnings);
  if (as_json) return print_json(game_json(file, game, end));
  for (const std::string& warning : game.warnings) spdlog::warn("{}: {}", file.name(), warning);
  print_line(game_text(file, game, end));
}

// Shows the file's games, and gives their clean copies if there is an --out and no game failed.
std::optional<std::string> show_games(const RecordFile& file, const CommandLine& line,
                                      SgfFailures& failures) {
  const int earlier_failures = failures.count();
  std::string copy;
  read_sgf_trees(file, [&](const SgfTree& tree) {
    try {
      show_game(file, tree, line.has("json"));
      if (line.has("out")) copy += sealed_text(cleaned(tree), kCleanCopy);
    } catch (const Error& error) {
      failures.add(file.path, fmt::format("{}: {}", file.name(), error.what()));
    }
  });
  // A copy that lacked a game could be taken for the whole.
  if (!line.has("out") || failures.count() > earlier_failures) return std::nullopt;
  return copy;
}

void write_clean_copy(const Path& path, const std::string& text, bool force) {
  require_replaceable(path, force, "an untouched clean copy of the same games", [&] {
    return holds_nothing_but(path, text) ||
           is_earlier_copy(read_sealed(path, kCleanCopy), parse_sgf(text));
  });
  write_file(path, text, Sync::later);
}

void run_sgf(const CommandLine& line) {
  SgfFailures failures(line.has("json"));
  std::optional<CopyFolder> out;
  if (line.has("out")) out = {line.required("out"), kCleanCopy};
  const std::vector<SgfInput> inputs = find_sgf_inputs(line.operands(), out, failures);
  std::optional<SgfCopies> copies;
  if (out) copies.emplace(out->path, inputs);
  for (const SgfInput& input : inputs) {
    for_each_record(input, failures, [&](const RecordFile& file) {
      if (const std::optional<std::string> copy = show_games(file, line, failures))
        write_clean_copy(copies->reserve(input, file), *copy, line.has("force"));
    });
  }
  failures.throw_if_any();
}

}  // namespace

Command sgf_command() {
  return {
      "sgf",
      "FILE...",
      "Replay game records, and write clean SGF copies",
      "It reads SGF, SGFS, GIB, NGF, UGF and UGI files, and zip archives of them, and shows where\n"
      "the main line of each game ends. A folder stands for the records under it.\n"
      "It goes on after a file that it cannot read, and then exits with 1.\n\n"
      "  keima sgf game.sgf\n"
      "  keima sgf downloads --out clean --json\n",
      {{"out", "DIR", "", "Write each file to this folder as FF[4] in UTF-8"},
       force_flag(),
       json_flag()},
      run_sgf};
}

}  // namespace keima
