#pragma once

#include "net/features/codec.h"

namespace keima {

// The features "keima-2", or without tactics "keima-1", all from the side to move. Stored networks
// depend on them, so a change needs a new name.
class KeimaEncoder : public Encoder {
 public:
  enum Plane : uint8_t {
    on_board,
    our_stone,
    their_stone,
    one_liberty,
    two_liberties,
    three_liberties,
    ko_ban,
    last_move,
    second_last_move,
    third_last_move,
    our_suicide,
    their_suicide,
    our_self_atari,
    their_self_atari,
    our_pass_alive,
    their_pass_alive,
    their_one_liberty,
    their_two_liberties,
    their_three_liberties,
    four_liberties,
    five_or_six_liberties,
    large_chain,
    our_move_to_two_liberties,
    their_move_to_two_liberties,
    our_laddered,
    their_laddered,
    ladders_ours,
    ladders_theirs,
    our_eye_space,
    their_eye_space,
    one_eye,
    several_eyes,
  };

  // The rule flags are all zero under `cgos`, which most networks train on alone.
  enum Global : uint8_t {
    komi,
    komi_per_point,
    komi_parity,
    pass_ends_game,
    pass_wins,
    pass_loses,
    simple_ko,
    situational_superko,
    suicide_allowed,
    board_size,
  };

  static constexpr int kBasicPlanes = their_pass_alive + 1;
  static constexpr int kPlanes = several_eyes + 1;
  static constexpr int kGlobals = board_size + 1;

  explicit KeimaEncoder(bool has_tactics = true) : has_tactics_(has_tactics) {}

  int plane_count() const override { return has_tactics_ ? kPlanes : kBasicPlanes; }
  int global_count() const override { return kGlobals; }
  uint64_t key(const Position& position) const override;
  void encode(const Position& position, Symmetry symmetry, std::span<uint32_t> planes,
              std::span<float> globals) const override;

 private:
  bool has_tactics_;
};

// The features "keima-3". They are those of "keima-2" with more globals, which tell every rule that
// changes a count. All of the new ones are zero under `cgos`.
class RulesEncoder final : public KeimaEncoder {
 public:
  enum RuleGlobal : uint8_t {
    removes_dead_stones = kGlobals,
    territory,
    seki_tax,
    group_tax,
    button_available,
  };

  int global_count() const override { return button_available + 1; }
  bool shows_scoring_rules() const override { return true; }
  uint64_t key(const Position& position) const override;
  void encode(const Position& position, Symmetry symmetry, std::span<uint32_t> planes,
              std::span<float> globals) const override;
};

}  // namespace keima
