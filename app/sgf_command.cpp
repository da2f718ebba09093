#include <spdlog/spdlog.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "app/command.h"
#include "app/console.h"
#include "base/error.h"
#include "base/text.h"
#include "core/notation.h"
#include "core/sgf_cleaning.h"
#include "core/sgf_reader.h"
#include "core/sgf_writer.h"

namespace keima {
namespace {

using Json = nlohmann::ordered_json;

struct Input {
  Path path;
  Path name;  // Of its copy, within the folder of copies.
};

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

class SgfReport {
 public:
  explicit SgfReport(bool as_json) : as_json_(as_json) {}

  int failures() const { return failures_; }

  void add_game(const Path& file, const SgfTree& tree) const {
    SgfGame game = read_main_line(tree);
    const Position end = replay_as_recorded(game, rules_of(game), &game.warnings);
    if (as_json_) return print(game_json(file, game, end));
    for (const std::string& warning : game.warnings) spdlog::warn("{}: {}", file.string(), warning);
    print_line(game_text(file, game, end));
  }

  void add_failure(const Path& file, const std::string& message) {
    ++failures_;
    spdlog::error("{}", message);
    if (as_json_) print({{"file", file.string()}, {"error", message}});
  }

 private:
  // A file's name need not be UTF-8.
  static void print(const Json& json) {
    print_line(json.dump(-1, ' ', false, Json::error_handler_t::replace));
  }

  bool as_json_;
  int failures_ = 0;
};

class Copies {
 public:
  Copies(Path folder, const std::vector<Input>& inputs) : folder_(std::move(folder)) {
    make_folder(folder_);
    for (const Input& input : inputs) inputs_.insert(identity(input.path));
  }

  void write(const Input& input, std::string_view text) {
    const Path path = folder_ / input.name;
    if (inputs_.contains(identity(path))) {
      throw Error("cannot write {}: it is one of the files to read", path.string());
    }
    const Path& source = sources_.try_emplace(identity(path), input.path).first->second;
    if (identity(source) != identity(input.path)) {
      throw Error("cannot write {}: it is already the copy of {}", path.string(), source.string());
    }
    make_folder(path.parent_path());
    write_file(path, text, Sync::later);
  }

 private:
  static Path identity(const Path& path) {
    std::error_code error;
    const Path resolved = std::filesystem::weakly_canonical(path, error);
    return error ? path : resolved;
  }

  Path folder_;
  std::set<Path> inputs_;
  std::map<Path, Path> sources_;
};

std::vector<Input> find_inputs(const std::vector<std::string>& operands, SgfReport& report) {
  std::vector<Input> inputs;
  for (const Path operand : operands) {
    if (std::error_code ignored; !std::filesystem::is_directory(operand, ignored)) {
      inputs.push_back({operand, operand.filename()});
      continue;
    }
    try {
      const std::vector<Path> files = list_files(operand, ".sgf");
      if (files.empty()) throw Error("there are no SGF files in {}", operand.string());
      for (const Path& file : files) inputs.push_back({file, file.lexically_relative(operand)});
    } catch (const std::runtime_error& error) {
      report.add_failure(operand, error.what());
    }
  }
  return inputs;
}

void process(const Input& input, SgfReport& report, std::optional<Copies>& copies) {
  const int earlier_failures = report.failures();
  std::string copy;
  read_sgf_trees(input.path, [&](const SgfTree& tree) {
    try {
      report.add_game(input.path, tree);
      if (copies) copy += sgf_text(cleaned(tree));
    } catch (const Error& error) {
      report.add_failure(input.path, fmt::format("{}: {}", input.path.string(), error.what()));
    }
  });
  // A copy that lacked a game could be taken for the whole.
  if (copies && report.failures() == earlier_failures) copies->write(input, copy);
}

void run_sgf(const CommandLine& line) {
  SgfReport report(line.has("json"));
  const std::vector<Input> inputs = find_inputs(line.operands(), report);
  std::optional<Copies> copies;
  if (line.has("out")) copies.emplace(line.required("out"), inputs);
  for (const Input& input : inputs) {
    try {
      process(input, report, copies);
    } catch (const Error& error) {
      report.add_failure(input.path, error.what());
    }
  }
  if (report.failures() > 0) throw Error("{} in all", counted(report.failures(), "failure"));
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
