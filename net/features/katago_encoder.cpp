#include "net/features/katago_encoder.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "base/random.h"
#include "core/ladders.h"
#include "net/features/katago_area.h"
#include "net/features/komi_parity.h"
#include "net/features/stone_planes.h"

namespace keima::katago {
namespace {

constexpr int kLadderBoards = 3;
constexpr float kKomiUnit = 20;
constexpr float kKomiMargin = 20;  // Beyond the board's area.

bool is_pass(const Position& position, int age) {
  return position.recent_move(age) == Move::pass();
}

// The pass that takes the button does not.
bool counts_as_pass(const Position& position, int age) {
  return is_pass(position, age) && !position.took_button(age);
}

// The network takes a second pass to mean an area count with every stone alive. Where that is not
// what would follow, it must not see the first.
bool hides_pass(const Position& position) {
  const Rules& rules = position.rules();
  if (rules.counts_territory() || !counts_as_pass(position, 0)) return false;
  return !position.pass_ends_game() || (rules.removes_dead_stones && !position.is_over());
}

// Moves are shown back to one that was out of turn, or to a pass that ended the game.
int moves_shown(const Position& position) {
  if (hides_pass(position)) return 0;
  const int most = std::min(kRecentMoves, position.move_count());
  for (int age = 0; age < most; ++age) {
    if (position.past_player(age) == position.past_player(age + 1)) return age;
    if (is_pass(position, age) && counts_as_pass(position, age + 1)) return age + 1;
  }
  return most;
}

void mark_board(const Position& position, Planes& planes) {
  const Board& board = position.board();
  mark_stones(board, position.to_move(), Plane::kOurStone, Plane::kOneLiberty, planes);
  mark_stones(board, opponent(position.to_move()), Plane::kTheirStone, Plane::kOneLiberty, planes);
  position.ko_bans().for_each([&](Cell cell) {
    planes[cell] |= bit(Plane::kKoBan, position.legality(board.move(cell)) != Legality::suicide);
  });
}

// The oldest board that is shown stands for those before it too.
void mark_ladders(const Position& position, int shown, Planes& planes) {
  Board board = position.board();
  for (int age = 0; age < kLadderBoards && age <= shown; ++age) {
    if (age > 0) board = position.board_before(board, age - 1);
    uint32_t marks = 0;
    for (int plane = age; plane < kLadderBoards; ++plane)
      marks |= bit(Plane::kLadder + plane, plane == age || age == shown);
    for (const Ladder& ladder : find_ladders(board, position.past_ko(age))) {
      board.for_each_stone(ladder.chain, [&](Cell stone) { planes[stone] |= marks; });
      if (age > 0 || board.at(ladder.chain) == position.to_move()) continue;
      for (const Cell atari : ladder.ataris) planes[atari] |= bit(Plane::kLadderAtari);
    }
  }
}

void mark_area(const Position& position, bool suicide_allowed, Planes& planes) {
  const Owners owners = standing_area(position.board(), position.rules().tax, suicide_allowed);
  const Color us = position.to_move();
  position.board().for_each_point([&](Move, Cell cell) {
    planes[cell] |= bit(Plane::kOurArea, owners[cell] == us) |
                    bit(Plane::kTheirArea, owners[cell] == opponent(us));
  });
}

void encode_globals(const Position& position, int shown, std::span<float> globals) {
  std::ranges::fill(globals, 0.0F);
  for (int age = 0; age < shown; ++age)
    globals[Global::kLastMovePassed + age] = is_pass(position, age);
  globals[Global::kPassEnds] = shown > 0 && counts_as_pass(position, 0);

  const Rules& rules = position.rules();
  const int area = position.shape().area();
  const auto us = static_cast<float>(sign(position.to_move()));
  const float bound = static_cast<float>(area) + kKomiMargin;
  const float komi = std::clamp(-us * position.effective_komi(), -bound, bound);
  globals[Global::kKomi] = komi / kKomiUnit;
  if (!rules.counts_territory()) globals[Global::kKomiParity] = komi_parity_wave(komi, area);

  if (rules.ko != KoRule::simple) {
    globals[Global::kSuperko] = 1;
    globals[Global::kSuperkoKind] = rules.ko == KoRule::positional ? 0.5F : -0.5F;
  }
  globals[Global::kSuicide] = rules.suicide;
  globals[Global::kTerritory] = rules.counts_territory();
  globals[Global::kSekiTax] = rules.tax != Tax::none;
  globals[Global::kGroupTax] = rules.tax == Tax::all;
  globals[Global::kButton] = position.is_button_available();
}

}  // namespace

uint64_t FeatureEncoder::key(const Position& position) const {
  const int shown = moves_shown(position);
  const Shape shape = position.shape();
  uint64_t key =
      mix(shape.width << 8 | shape.height, shown << 1 | static_cast<int>(position.to_move()));
  std::array<float, kGlobals> globals;
  encode_globals(position, shown, globals);
  for (const float global : globals) key = mix(key, std::bit_cast<uint32_t>(global));
  for (int age = 0; age < shown; ++age)
    key = mix(key, position.recent_move(age).value_or(Move::pass()).bits());
  for (int age = 0; age < kLadderBoards && age <= shown; ++age)
    key = mix(mix(key, position.past_hash(age)), position.past_ko(age));
  return mix_ko_bans(key, position);
}

void FeatureEncoder::encode(const Position& position, Symmetry symmetry, std::span<uint32_t> planes,
                            std::span<float> globals) const {
  const Board& board = position.board();
  const int shown = moves_shown(position);
  Planes marks(board, bit(Plane::kOnBoard));
  mark_board(position, marks);
  mark_ladders(position, shown, marks);
  if (!position.rules().counts_territory())
    mark_area(position, assumes_suicide_ || position.rules().suicide, marks);
  for (int age = 0; age < shown; ++age) {
    const Move move = position.recent_move(age).value_or(Move::pass());
    if (!move.is_pass()) marks[board.cell(move)] |= bit(Plane::kLastMove + age);
  }
  board.for_each_point(
      [&](Move move, Cell cell) { planes[symmetry.index(move.x(), move.y())] = marks[cell]; });
  encode_globals(position, shown, globals);
}

void FeatureEncoder::encode_advantage(float doublings, std::span<float> globals) const {
  globals[Global::kHasAdvantage] = doublings != 0;
  globals[Global::kAdvantage] = doublings / 2;
}

}  // namespace keima::katago
