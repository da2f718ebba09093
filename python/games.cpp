// Positions, and games as SGF holds them.

#include <cmath>

#include "base/error.h"
#include "base/os/files.h"
#include "core/notation.h"
#include "core/rules_text.h"
#include "core/scoring.h"
#include "python/bindings.h"
#include "python/game_in_progress.h"
#include "python/long_call.h"
#include "records/sgf/reader.h"
#include "records/sgf/writer.h"

namespace keima::python {
namespace {

using Vertices = std::vector<std::string>;

Color color_of(bool is_black) { return is_black ? Color::black : Color::white; }

GameInProgress new_position(int width, int height, double komi, const std::string& rules,
                            const Vertices& black, const Vertices& white, bool black_to_move) {
  if (!(std::abs(komi) <= kMaxKomi) || std::fmod(komi, 0.25) != 0)
    throw UsageError("komi must be in quarter points up to {}, not {}", kMaxKomi, komi);
  try {
    SgfGame game{{width, height}, static_cast<float>(komi), rules_text(parse_rules(rules))};
    const GameInProgress empty(game);
    for (const std::string& text : black) game.setup.push_back({Color::black, empty.vertex(text)});
    for (const std::string& text : white) game.setup.push_back({Color::white, empty.vertex(text)});
    set_up_board(game.shape, game.setup);
    if (!black_to_move || !game.setup.empty()) game.first_player = color_of(black_to_move);
    return GameInProgress(std::move(game));
  } catch (const Error& error) {
    throw UsageError("{}", error.what());
  }
}

std::vector<Move> dead_stones(const GameInProgress& game, const std::optional<Vertices>& given) {
  if (!given) return provably_dead(game.position());
  std::vector<Move> dead;
  for (const std::string& text : *given) {
    const Move stone = game.vertex(text);
    if (stone.is_pass() || game.position().board().at(stone) == Color::empty)
      throw UsageError("there is no stone at {}", text);
    if (std::ranges::count(dead, stone) == 0) dead.push_back(stone);
  }
  return dead;
}

py::array_t<int8_t> stones(const GameInProgress& game) {
  const Board& board = game.position().board();
  std::vector<int8_t> values;
  board.for_each_point([&](Move, Cell cell) {
    values.push_back(static_cast<int8_t>(board.has_stone(cell) ? sign(board.at(cell)) : 0));
  });
  return to_array(values, {board.shape().height, board.shape().width});
}

std::vector<int> legal_indices(const GameInProgress& game) {
  std::vector<Move> moves;
  game.position().legal_moves(moves);
  std::vector<int> indices;
  indices.reserve(moves.size());
  for (const Move move : moves) indices.push_back(game.position().shape().index(move));
  return indices;
}

Move move_at(Shape shape, int index) {
  if (index < 0 || index > shape.area())
    throw UsageError("a move's index must be from 0 to {}, not {}", shape.area(), index);
  return shape.move(index);
}

void bind_position(py::module_& module) {
  using Self = const GameInProgress&;
  py::class_<GameInProgress>(module, "Position", py::module_local())
      .def(py::init(&new_position))
      .def("copy", [](Self self) { return self; })
      .def("game", [](Self self) { return self.game(); })
      .def("equals", [](Self self, Self other) { return self.position() == other.position(); })
      .def("size",
           [](Self self) { return std::pair(self.game().shape.width, self.game().shape.height); })
      .def("komi", [](Self self) { return self.position().komi(); })
      .def("rules", [](Self self) { return rules_text(self.position().rules()); })
      .def("black_to_move", [](Self self) { return self.position().to_move() == Color::black; })
      .def("is_over", [](Self self) { return self.position().is_over(); })
      .def("captures",
           [](Self self, bool black) { return self.position().prisoners_of(color_of(black)); })
      .def("index",
           [](Self self, const std::string& text) {
             return self.game().shape.index(self.vertex(text));
           })
      .def("vertex",
           [](Self self, int index) {
             return vertex_text(move_at(self.game().shape, index), self.game().shape);
           })
      .def("play",
           [](GameInProgress& self, int index, bool black) {
             self.play(move_at(self.game().shape, index), color_of(black));
           })
      .def("undo", [](GameInProgress& self) { return vertex_text(self.undo(), self.game().shape); })
      .def("is_legal",
           [](Self self, int index) {
             return self.position().is_legal(move_at(self.game().shape, index));
           })
      .def("legal_indices", &legal_indices)
      .def("stones", &stones)
      .def("score",
           [](Self self, const std::optional<Vertices>& dead) {
             return score(self.position(), dead_stones(self, dead));
           })
      .def("ownership",
           [](Self self, const std::optional<Vertices>& dead) {
             return to_array(ownership_of(self.position().board(), dead_stones(self, dead)),
                             {self.game().shape.height, self.game().shape.width});
           })
      .def("text", [](Self self) { return board_text(self.position().board()); });
}

std::vector<std::pair<const char*, std::string>> moves_of(const SgfGame& game) {
  std::vector<std::pair<const char*, std::string>> moves;
  moves.reserve(game.moves.size());
  for (const SgfGame::Node& node : game.moves)
    moves.emplace_back(color_name(node.turn.player), vertex_text(node.turn.move, game.shape));
  return moves;
}

void bind_game(py::module_& module) {
  py::class_<SgfGame>(module, "Game", py::module_local())
      .def_readwrite("black_name", &SgfGame::black_name)
      .def_readwrite("white_name", &SgfGame::white_name)
      .def_readwrite("result", &SgfGame::result)
      .def_readwrite("date", &SgfGame::date)
      .def_readwrite("comment", &SgfGame::comment)
      .def_readwrite("komi", &SgfGame::komi)
      .def_readwrite("rules", &SgfGame::rules)
      .def_readonly("handicap", &SgfGame::handicap)
      .def_readwrite("warnings", &SgfGame::warnings)
      .def("size",
           [](const SgfGame& game) { return std::pair(game.shape.width, game.shape.height); })
      .def("moves", &moves_of)
      .def("position",
           [](SgfGame game, size_t moves) {
             truncate(game, moves);
             return GameInProgress(std::move(game));
           })
      .def("text", [](const SgfGame& game) { return sgf_text(game); });
}

template <typename Read>
std::vector<SgfGame> main_lines(const Read& read_trees) {
  std::vector<SgfGame> games;
  LongCall call;
  call.run([&] {
    read_trees([&](const SgfTree& tree) {
      if (call.should_stop()) throw std::runtime_error("reading was stopped");
      games.push_back(read_main_line(tree));
    });
  });
  return games;
}

}  // namespace

void bind_games(py::module_& module) {
  bind_game(module);
  bind_position(module);
  module.def("parse_sgf", [](const std::string& bytes) {
    return main_lines([&](const SgfTreeVisitor& visit) { parse_sgf_trees(bytes, visit); });
  });
  module.def("read_sgf", [](const Path& path) {
    return main_lines([&](const SgfTreeVisitor& visit) { read_sgf_trees(path, visit); });
  });
  module.def("write_file", [](const Path& path, const std::string& bytes) {
    LongCall().run([&] { write_file(path, bytes); });
  });
}

}  // namespace keima::python
