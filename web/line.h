#pragma once

#include "records/sgf/game.h"
#include "records/sgf/tree.h"
#include "web/json_routes.h"

namespace keima {

// The way from a record's root to one node. Each request brings one, so the server holds no game.
struct Line {
  explicit Line(SgfTree nodes);
  explicit Line(const Fields& fields);

  Shape shape() const { return game.shape; }
  // Throws unless it is a point of this board, or a move that needs none.
  Move vertex(const std::string& text) const;
  // After play has gone on from two passes, it takes two more.
  bool ends_with_passes() const;
  // The number of moves when two passes first ended the game, if they have.
  std::optional<size_t> first_ending() const;

  SgfTree tree;
  SgfGame game;
  Position position;
};

}  // namespace keima
