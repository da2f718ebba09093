#include "records/sgf/game.h"

#include <algorithm>
#include <array>
#include <bitset>
#include <functional>
#include <ranges>

#include "base/error.h"
#include "base/random.h"
#include "core/notation.h"
#include "core/rules_text.h"
#include "core/symmetry.h"
#include "core/variants/coupons.h"

namespace keima {
namespace {

// Hears of something that breaks the rules, and of what will be done unless it throws.
using OnFault = std::function<void(const std::string& fault, std::string_view remedy)>;

Board edited(const Board& board, const std::vector<Turn>& edits, const OnFault& on_fault) {
  std::vector<Color> colors(board.cell_count(), Color::edge);
  board.for_each_point([&](Move, Cell cell) { colors[cell] = board.at(cell); });
  for (const auto& [color, point] : edits) {
    if (color == Color::edge || !board.shape().contains(point)) {
      throw Error("a set-up stone is misplaced");
    }
    colors[board.cell(point)] = color;
  }

  // A Board cannot hold a chain with no liberty, so stones are found outwards from empty points.
  std::vector<Cell> reached;
  board.for_each_point([&](Move, Cell cell) {
    if (colors[cell] == Color::empty) reached.push_back(cell);
  });
  Board result(board.shape());
  for (size_t i = 0; i < reached.size(); ++i) {
    const Color from = colors[reached[i]];
    for (const Cell next : board.neighbours(reached[i])) {
      if (colors[next] > Color::white || result.has_stone(next)) continue;
      if (from != Color::empty && from != colors[next]) continue;
      result.play(next, colors[next]);
      reached.push_back(next);
    }
  }
  if (std::ssize(reached) < board.shape().area()) {
    on_fault("a set-up stone has no liberty", "such stones are taken off");
  }
  return result;
}

std::string move_fault(const SgfGame& game, size_t index, Legality legality) {
  const std::string place = index < game.move_lines.size() && game.move_lines[index] > 0
                                ? fmt::format("line {}: ", game.move_lines[index])
                                : "";
  const std::string point =
      legality == Legality::off_board ? "it" : vertex_text(game.moves[index].turn.move, game.shape);
  return fmt::format("{}move {} is illegal: {} {}", place, index + 1, point, fault_text(legality));
}

Position replay_with(const SgfGame& game, Rules rules, const OnFault& on_fault,
                     const MoveVisitor& visit = {}) {
  if (game.coupons.in_use()) rules = rules_named("japanese");
  const Color usual_first = game.handicap >= 2 ? Color::white : Color::black;
  Position position(edited(Board(game.shape), game.setup, on_fault), rules, game.komi,
                    game.first_player.value_or(usual_first));
  set_coupons(position, game.coupons);
  const auto prepare = [&](const std::vector<Turn>& edits, Color player) {
    if (!edits.empty()) position.set_board(edited(position.board(), edits, on_fault), player);
    position.set_to_move(player);
  };
  for (size_t i = 0; i < game.moves.size(); ++i) {
    const auto [player, move] = game.moves[i].turn;
    prepare(game.moves[i].edits, player);
    const Legality legality = position.legality(move);
    if (legality == Legality::off_board || legality == Legality::occupied ||
        legality == Legality::against_variant) {
      throw Error("{}", move_fault(game, i, legality));
    }
    if (legality != Legality::legal) on_fault(move_fault(game, i, legality), "it is played anyway");
    if (visit) visit(position, i);
    position.play(move);
  }
  prepare(game.final_edits, game.final_player.value_or(position.to_move()));
  return position;
}

}  // namespace

// The rules decide little but which moves are illegal, and these forbid what nearly all do.
Rules rules_of(const SgfGame& game) {
  if (game.coupons.in_use()) return rules_named("japanese");
  return parse_rules(game.rules.empty() ? "chinese" : game.rules);
}

void assume_missing_komi(SgfGame& game) {
  if (game.states_komi) return;
  game.komi = usual_komi(rules_of(game), game.handicap >= 2 || !game.setup.empty());
  game.warnings.push_back(fmt::format("it states no komi, so {} is assumed", game.komi));
}

Board set_up_board(Shape shape, const std::vector<Turn>& stones) {
  Board board(shape);
  for (const auto& [player, point] : stones) {
    if (player > Color::white || !shape.contains(point) || board.at(point) != Color::empty) {
      throw Error("a set-up stone is misplaced");
    }
    board.play(board.cell(point), player);
  }
  for (const auto& [player, point] : stones) {
    if (board.at(point) != player) throw Error("a set-up stone has no liberty");
  }
  return board;
}

std::vector<Turn> net_edits(const std::vector<Turn>& edits) {
  std::vector<Turn> last;
  std::bitset<Move::pass().bits() + 1> seen;
  for (const Turn edit : std::views::reverse(edits)) {
    if (!seen.test(edit.move.bits())) last.push_back(edit);
    seen.set(edit.move.bits());
  }
  std::ranges::reverse(last);
  return last;
}

Position replay(const SgfGame& game, Rules rules) {
  return replay_with(game, rules,
                     [](const std::string& fault, std::string_view) { throw Error("{}", fault); });
}

Position replay_as_recorded(const SgfGame& game, Rules rules, std::vector<std::string>* warnings) {
  return replay_with(game, rules, [&](const std::string& fault, std::string_view remedy) {
    if (warnings != nullptr) warnings->push_back(fmt::format("{}; {}", fault, remedy));
  });
}

void for_each_move(const SgfGame& game, const MoveVisitor& visit) {
  replay_with(game, rules_of(game), [](const std::string&, std::string_view) {}, visit);
}

void for_each_legal_move(const SgfGame& game, const MoveVisitor& visit) {
  for_each_move(game, [&](const Position& position, size_t index) {
    if (position.is_legal(game.moves[index].turn.move)) visit(position, index);
  });
}

void truncate(SgfGame& game, size_t moves) {
  if (game.moves.size() <= moves) return;
  game.final_edits = std::move(game.moves[moves].edits);
  game.final_player = game.moves[moves].turn.player;
  game.moves.resize(moves);
  game.result.clear();
  game.move_lines.resize(std::min(moves, game.move_lines.size()));
}

uint64_t symmetric_key(const SgfGame& game) {
  uint64_t least = UINT64_MAX;
  for (int number = 0; number < symmetry_count(game.shape); ++number) {
    const Symmetry symmetry(number, game.shape);
    const auto image = [&](Turn turn) {
      const int index = turn.move.is_point() ? symmetry.index(turn.move.x(), turn.move.y()) : -1;
      return mix(static_cast<int>(turn.player), index);
    };
    uint64_t key = mix(game.shape.width, game.shape.height);
    for (const Turn stone : game.setup) key += image(stone);
    for (const SgfGame::Node& node : game.moves) {
      for (const Turn edit : node.edits) key += image(edit);
      key = mix(key, image(node.turn));
    }
    for (const Turn edit : game.final_edits) key += image(edit);
    least = std::min(least, key);
  }
  return least;
}

}  // namespace keima
