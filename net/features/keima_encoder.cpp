#include "net/features/keima_encoder.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/random.h"
#include "core/scoring.h"
#include "net/features/keima_planes.h"
#include "net/features/komi_parity.h"
#include "net/features/stone_planes.h"

namespace keima {
namespace {

using Global = KeimaEncoder::Global;

constexpr int kRecentMoves = 3;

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
  encode_board(position, has_tactics_, symmetry, planes);
  for (int age = 0; age < kRecentMoves; ++age) {
    const Move move = position.recent_move(age).value_or(Move::pass());
    if (!move.is_pass()) planes[symmetry.index(move.x(), move.y())] |= bit(last_move + age);
  }
  encode_globals(position, globals);
}

uint64_t RulesEncoder::key(const Position& position) const {
  return mix(KeimaEncoder::key(position), position.is_button_available());
}

void RulesEncoder::encode(const Position& position, Symmetry symmetry, std::span<uint32_t> planes,
                          std::span<float> globals) const {
  KeimaEncoder::encode(position, symmetry, planes, globals);
  const Rules& rules = position.rules();
  // A count of territory can have either parity.
  if (rules.counts_territory()) globals[komi_parity] = 0;
  globals[removes_dead_stones] = rules.removes_dead_stones;
  globals[territory] = rules.counts_territory();
  globals[seki_tax] = rules.tax != Tax::none;
  globals[group_tax] = rules.tax == Tax::all;
  globals[button_available] = position.is_button_available();
}

}  // namespace keima
