#pragma once

#include "core/board.h"

// Whether stones that are taken as safe would need a move of their owner's, once the opponent had
// played on every point that is not certainly the owner's.
namespace keima {

// What one player is taken to hold.
struct Holding {
  Color owner = Color::black;
  CellSet ground;   // Its safe stones and its territory, with the dead stones there.
  CellSet proven;   // Those of its stones that are pass-alive.
  CellSet trusted;  // The stones to check.
};

struct Weakness {
  CellSet stones;  // Whole chains that can be forced.
  CellSet points;  // Where the opponent would attack them.
};

// A chain that is short of liberties is read out as in a ladder, and a group with little room must
// be proven to live. Whatever is not settled within `max_nodes` counts as weak.
Weakness find_weakness(const Board& board, const Holding& holding, int max_nodes);

}  // namespace keima
