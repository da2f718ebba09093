#pragma once

#include <span>
#include <vector>

#include "engine/ending/dead_stones.h"

// The moves that make sense at the end of a game.
namespace keima {

// Whether the move is legal, and neither fills one of the player's true eyes nor is suicide.
inline bool is_sensible(const Position& position, Move move, Cell cell) {
  const Board& board = position.board();
  return !board.is_true_eye(cell, position.to_move()) &&
         !board.is_suicide(cell, position.to_move()) && position.is_legal(move);
}

// All such moves, or else the pass.
std::vector<Move> sensible_moves(const Position& position);

// The same, with the pass as soon as no neutral point can be filled without self-atari. The
// liberties of dead stones are neutral, so those stones are captured first.
std::vector<Move> moves_to_play_out(const Position& position);

// Those that work towards capturing the opponent's `dead` stones. None fills a true eye.
std::vector<Move> capturing_moves(const Position& position, std::span<const Move> dead);

// Whether a count with every stone alive would give the side to move a worse result.
bool must_capture(const Position& position, std::span<const Move> dead);

// Whether so few points are nobody's that the game may be at its end.
bool is_nearly_over(const Position& position, const DeadStoneEstimate& estimate);

// Whether some neutral region is too large for dame or a seki.
bool has_open_borders(const Position& position, const DeadStoneEstimate& estimate);

// Where the side to move can fight on, if so much is undecided that the game is far from over. That
// may be so although no point is neutral, when most of that player's stones are likely to die.
std::vector<Move> fighting_moves(const Position& position, const DeadStoneEstimate& estimate);

// Every point but a sacrifice in a seki, and those that one side encloses and keeps even if the
// other moves first. The pass is among them unless a neutral point can safely be filled.
std::vector<Move> open_moves(const Position& position, const DeadStoneEstimate& estimate);

}  // namespace keima
