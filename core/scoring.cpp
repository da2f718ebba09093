#include "core/scoring.h"

#include "core/pass_alive.h"
#include "core/seki.h"
#include "core/teire.h"

namespace keima {
namespace {

float variant_lead(const Position& position) {
  const Variant* variant = position.variant();
  if (variant == nullptr) return 0;
  return static_cast<float>(variant->points(Color::black) - variant->points(Color::white));
}

}  // namespace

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

std::vector<float> ownership_of(const Board& board, std::span<const Move> dead) {
  const Owners owners = area_owners(board, dead);
  std::vector<float> ownership;
  ownership.reserve(board.shape().area());
  board.for_each_point([&](Move, Cell cell) {
    ownership.push_back(owners[cell] == Color::empty ? 0 : static_cast<float>(sign(owners[cell])));
  });
  return ownership;
}

Position as_capture_game(Position position) {
  const Rules& rules = position.rules();
  position.set_rules({.ko = rules.ko, .suicide = rules.suicide, .variant = rules.variant},
                     position.area_komi() - variant_lead(position));
  if (position.plays_for_points()) position.set_variant(nullptr);
  return position;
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

namespace {

BoardCount count_as_it_stands(const Position& position, std::span<const Move> dead) {
  const Board& board = position.board();
  const Rules& rules = position.rules();
  const Owners owners = area_owners(board, dead);
  std::optional<Groups> groups;
  if (rules.tax != Tax::none) groups = survey_groups(board, owners);

  BoardCount counted;
  const auto side = [&](Color player) -> BoardCount::Side& {
    return counted.sides[static_cast<int>(player)];
  };
  side(Color::white).komi = position.komi();
  const Variant* variant = position.variant();
  for (const Color player : {Color::black, Color::white}) {
    if (variant != nullptr)
      side(player).variant_points = static_cast<float>(variant->points(player));
    side(player).button = position.button_points(player);
  }
  if (variant != nullptr && !variant->counts_board()) return counted;
  board.for_each_point([&](Move, Cell cell) {
    const Color owner = owners[cell];
    const bool is_living_stone = board.has_stone(cell) && board.at(cell) == owner;
    if (is_living_stone) {
      if (!rules.counts_territory()) ++side(owner).stones;
      return;
    }
    if (groups && groups->in_seki[cell]) return;
    if (owner != Color::empty) side(owner).territory.add(cell);
    if (rules.counts_territory() && board.has_stone(cell))
      ++side(opponent(board.at(cell))).prisoners;
  });
  for (const Color player : {Color::black, Color::white}) {
    if (rules.counts_territory()) side(player).prisoners += position.prisoners_of(player);
    if (rules.tax == Tax::all)
      side(player).group_tax = 2 * groups->living[static_cast<int>(player)];
  }
  side(Color::white).handicap_bonus = position.handicap_bonus();
  return counted;
}

float black_lead(const Position& position, const BoardCount& counted) {
  if (const std::optional<Color> winner = position.winner())
    return static_cast<float>(sign(*winner) * position.shape().area());
  if (position.has_no_result()) return 0;
  const auto [black, white] = counted.sides;
  return static_cast<float>(black.points() - white.points()) - white.komi + black.button -
         white.button + variant_lead(position);
}

}  // namespace

BoardCount count_board(const Position& position, std::span<const Move> dead) {
  BoardCount counted = count_as_it_stands(position, dead);
  if (!position.rules().counts_territory()) return counted;
  for (const Move point : find_teire(position, dead)) {
    for (BoardCount::Side& side : counted.sides)
      side.territory.remove(position.board().cell(point));
  }
  return counted;
}

float score(const Position& position, std::span<const Move> dead) {
  return black_lead(position, count_board(position, dead));
}

float score(const Position& position) {
  return black_lead(position, count_as_it_stands(position, provably_dead(position)));
}

}  // namespace keima
