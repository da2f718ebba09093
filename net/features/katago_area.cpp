#include "net/features/katago_area.h"

#include "core/pass_alive.h"
#include "core/scoring.h"

namespace keima::katago {
namespace {

CellMap<bool> unsettled_groups(const Board& board, const Owners& owners) {
  CellMap<bool> unsettled(board, false);
  const auto is_neutral = [&](Cell cell) { return owners[cell] == Color::empty; };
  board.for_each_point([&](Move, Cell start) {
    const Color owner = owners[start];
    if (owner == Color::empty || unsettled[start]) return;
    const bool in_atari = board.at(start) == owner && board.liberties(start) == 1;
    if (!in_atari && std::ranges::none_of(board.neighbours(start), is_neutral)) return;
    const auto enter = [&](Cell next) {
      if (owners[next] != owner || unsettled[next]) return false;
      return unsettled[next] = true;
    };
    unsettled[start] = true;
    flood(board, start, enter, [](Cell) {});
  });
  return unsettled;
}

}  // namespace

Owners standing_area(const Board& board, Tax tax, bool suicide_allowed) {
  Owners owners = area_owners(board);
  const Owners proven = pass_alive_area(board, suicide_allowed);
  board.for_each_point([&](Move, Cell cell) {
    if (proven[cell] != Color::empty) owners[cell] = proven[cell];
  });
  if (tax == Tax::none) return owners;
  const CellMap<bool> unsettled = unsettled_groups(board, owners);
  board.for_each_point([&](Move, Cell cell) {
    if (unsettled[cell] && board.at(cell) != owners[cell]) owners[cell] = Color::empty;
  });
  return owners;
}

}  // namespace keima::katago
