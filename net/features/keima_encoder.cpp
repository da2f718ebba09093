#include "net/features/keima_encoder.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/random.h"
#include "core/pass_alive.h"
#include "core/scoring.h"
#include "net/features/komi_parity.h"
#include "net/features/tactical_planes.h"

namespace keima {
namespace {

using Plane = KeimaEncoder::Plane;
using Global = KeimaEncoder::Global;

constexpr int kRecentMoves = 3;

void mark_tight_points(const Board& board, Color us, Planes& planes) {
  const CellSet empty = board.empty_points();
  (empty - empty.twice_around(board.stride())).for_each([&](Cell cell) {
    const int ours = board.liberties_after(cell, us);
    const int theirs = board.liberties_after(cell, opponent(us));
    planes[cell] |= bit(Plane::our_suicide, ours == 0) | bit(Plane::their_suicide, theirs == 0) |
                    bit(Plane::our_self_atari, ours == 1) |
                    bit(Plane::their_self_atari, theirs == 1);
  });
}

void encode_globals(const Position& position, std::span<float> globals) {
  const auto area = static_cast<float>(position.shape().area());
  const float our_komi = static_cast<float>(-sign(position.to_move())) * position.area_komi();
  const float bounded_komi = std::clamp(our_komi, -area - 1, area + 1);
  const float lead = position.pass_ends_game() ? standing_lead(position) : 0;
  globals[Global::komi] = bounded_komi / 10;
  globals[Global::komi_per_point] = 8 * bounded_komi / area;
  globals[Global::komi_parity] = komi_parity_wave(our_komi, position.shape().area());
  globals[Global::pass_ends_game] = position.pass_ends_game();
  globals[Global::pass_wins] = lead > 0;
  globals[Global::pass_loses] = lead < 0;
  globals[Global::simple_ko] = position.rules().ko == KoRule::simple;
  globals[Global::situational_superko] = position.rules().ko == KoRule::situational;
  globals[Global::suicide_allowed] = position.rules().suicide;
  globals[Global::board_size] = (std::sqrt(area) - 9) / 10;
}

}  // namespace

uint64_t KeimaEncoder::key(const Position& position) const {
  const Board& board = position.board();
  uint64_t state = position.shape().width << 8 | position.shape().height;
  state = state << 2 | static_cast<int>(position.rules().ko);
  state = state << 1 | static_cast<int>(position.rules().suicide);
  state = state << 1 | static_cast<int>(position.to_move());
  state = state << 1 | static_cast<int>(position.pass_ends_game());
  state = state << 32 | std::bit_cast<uint32_t>(position.area_komi());
  // These rules decide whether a pass would win.
  const Rules& rules = position.rules();
  uint64_t recent = static_cast<int>(rules.removes_dead_stones) | static_cast<int>(rules.tax) << 1 |
                    static_cast<int>(rules.scoring) << 3;
  for (int age = 0; age < kRecentMoves; ++age) {
    recent = recent << 16 | position.recent_move(age).value_or(Move::pass()).bits();
  }
  return mix_ko_bans(mix(mix(board.hash(), state), recent), position);
}

void KeimaEncoder::encode(const Position& position, Symmetry symmetry, std::span<uint32_t> planes,
                          std::span<float> globals) const {
  const Board& board = position.board();
  const Color us = position.to_move();
  const bool suicide = position.rules().suicide;
  Planes marks(board, bit(on_board));
  mark_stones(board, us, our_stone, one_liberty, marks);
  mark_stones(board, opponent(us), their_stone, one_liberty, marks);
  mark_tight_points(board, us, marks);
  mark(position.ko_bans(), ko_ban, marks);
  mark(pass_alive_cells(board, us, suicide), our_pass_alive, marks);
  mark(pass_alive_cells(board, opponent(us), suicide), their_pass_alive, marks);
  if (has_tactics_) mark_tactics(position, marks);
  board.for_each_point(
      [&](Move move, Cell cell) { planes[symmetry.index(move.x(), move.y())] = marks[cell]; });
  for (int age = 0; age < kRecentMoves; ++age) {
    const Move move = position.recent_move(age).value_or(Move::pass());
    if (!move.is_pass()) planes[symmetry.index(move.x(), move.y())] |= bit(last_move + age);
  }
  encode_globals(position, globals);
}

}  // namespace keima
