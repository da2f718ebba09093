#include "core/sgf_game.h"

#include <algorithm>

#include "base/error.h"
#include "base/random.h"
#include "core/symmetry.h"

namespace keima {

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

Position replay(const SgfGame& game, Rules rules) {
  const Color usual_first = game.handicap >= 2 ? Color::white : Color::black;
  Position position(set_up_board(game.shape, game.setup), rules, game.komi,
                    game.first_player.value_or(usual_first));
  for (const SgfGame::Node& node : game.moves) {
    position.set_to_move(node.turn.player);
    if (!position.is_legal(node.turn.move)) {
      throw Error("move {} is illegal", position.move_count() + 1);
    }
    position.play(node.turn.move);
  }
  return position;
}

uint64_t symmetric_key(const SgfGame& game) {
  uint64_t least = UINT64_MAX;
  for (int number = 0; number < symmetry_count(game.shape); ++number) {
    const Symmetry symmetry(number, game.shape);
    const auto image = [&](Turn turn) {
      const int index = turn.move.is_pass() ? -1 : symmetry.index(turn.move.x(), turn.move.y());
      return mix(static_cast<int>(turn.player), index);
    };
    uint64_t key = mix(game.shape.width, game.shape.height);
    for (const Turn stone : game.setup) key += image(stone);
    for (const SgfGame::Node& node : game.moves) key = mix(key, image(node.turn));
    least = std::min(least, key);
  }
  return least;
}

}  // namespace keima
