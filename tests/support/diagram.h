#pragma once

#include <stdexcept>
#include <string_view>
#include <vector>

#include "base/random.h"
#include "base/text.h"
#include "core/notation.h"
#include "core/position.h"

namespace keima {

// Rows from the top, with spaces between them: X is Black and O is White.
inline Board diagram(std::string_view text) {
  const std::vector<std::string> rows = split_words(text);
  Board board({static_cast<int>(rows[0].size()), static_cast<int>(rows.size())});
  board.for_each_point([&](Move move, Cell cell) {
    const char mark = rows[move.y()].at(move.x());
    if (mark != '.') board.play(cell, mark == 'X' ? Color::black : Color::white);
  });
  return board;
}

inline Move vertex(const Position& position, std::string_view text) {
  const std::optional<Move> move = parse_vertex(text, position.shape());
  if (!move) throw std::invalid_argument("no such vertex: " + std::string(text));
  return *move;
}

inline void play_all(Position& position, std::string_view vertices) {
  for (const std::string& text : split_words(vertices)) position.play(vertex(position, text));
}

// Any legal move. The pass is as likely as each point.
inline Move random_move(const Position& position, Random& random) {
  std::vector<Move> moves;
  position.legal_moves(moves);
  return moves[random.below(std::ssize(moves))];
}

inline Position random_position(Shape shape, int moves, uint64_t seed, Rules rules = {}) {
  Random random(seed);
  Position position(shape, rules, 7);
  while (position.move_count() < moves) position.play(random_move(position, random));
  return position;
}

}  // namespace keima
