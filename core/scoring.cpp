#include "core/scoring.h"

#include "core/pass_alive.h"

namespace keima {

Owners area_owners(const Board& board, std::span<const Move> dead) {
  Owners owners(board, Color::edge);
  board.for_each_point([&](Move, Cell cell) { owners[cell] = board.at(cell); });
  for (const Move stone : dead) owners[board.cell(stone)] = Color::empty;

  CellMap<bool> seen(board, false);
  std::array<int16_t, kMaxCells> region;
  board.for_each_point([&](Move, Cell start) {
    if (owners[start] != Color::empty || seen[start]) return;
    bool black = false;
    bool white = false;
    int size = 0;
    const auto enter = [&](Cell next) {
      if (seen[next]) return false;
      black |= owners[next] == Color::black;
      white |= owners[next] == Color::white;
      return seen[next] = owners[next] == Color::empty;
    };
    seen[start] = true;
    flood(board, start, enter, [&](Cell cell) { region[size++] = static_cast<int16_t>(cell); });
    if (black == white) return;
    for (int i = 0; i < size; ++i) owners[region[i]] = black ? Color::black : Color::white;
  });
  return owners;
}

std::vector<Move> provably_dead(const Position& position) {
  std::vector<Move> dead;
  if (!position.rules().removes_dead_stones) return dead;
  const Board& board = position.board();
  const Owners proven = pass_alive_area(board, position.rules().suicide);
  board.for_each_point([&](Move move, Cell cell) {
    if (board.has_stone(cell) && proven[cell] == opponent(board.at(cell))) dead.push_back(move);
  });
  return dead;
}

float score(const Position& position, std::span<const Move> dead) {
  const Owners owners = area_owners(position.board(), dead);
  int lead = 0;
  position.board().for_each_point([&](Move, Cell cell) {
    if (owners[cell] != Color::empty) lead += sign(owners[cell]);
  });
  return static_cast<float>(lead) - position.komi();
}

}  // namespace keima
