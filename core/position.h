#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "core/board.h"
#include "core/rules.h"
#include "core/variant.h"

namespace keima {

enum class Legality : uint8_t { legal, off_board, occupied, suicide, ko, superko, against_variant };

// A board with its rules, komi, turn, and the history that ko needs.
class Position {
 public:
  Position(Board start, Rules rules, float komi, Color to_move = Color::black);
  Position(Shape shape, Rules rules, float komi) : Position(Board(shape), rules, komi) {}

  const Board& board() const { return board_; }
  Shape shape() const { return board_.shape(); }
  const Rules& rules() const { return rules_; }
  float komi() const { return komi_; }
  // Null in plain Go.
  const Variant* variant() const { return variant_.get(); }
  bool plays_for_points() const { return variant_ && variant_->plays_for_points(); }
  // Black's stones from before White's first turn, whether set up or played. One is no handicap.
  int handicap() const { return handicap_ >= 2 ? handicap_ : 0; }
  int handicap_bonus() const;
  // Under button Go, until the first pass.
  bool is_button_available() const { return rules_.has_button && button_taker_ == Color::empty; }
  // Whether the move of that age was the pass that took the button.
  bool took_button(int age) const { return ko_start_ > 0 && ko_start_ == move_count() - age; }
  // The button's worth to that player in a count. If nobody has taken it, the side to move gets it.
  float button_points(Color player) const;
  // The komi with the handicap's bonus, a button that has been taken and, under territory rules, a
  // point for each stone played.
  float effective_komi() const;
  // The komi at which an area count gives about the result that these rules will. It lets a network
  // that knows only area rules play under any.
  float area_komi() const;
  // The opponent's stones that have left the board.
  int prisoners_of(Color player) const {
    return placed_[static_cast<int>(opponent(player))] - board_.stone_count(opponent(player));
  }
  Color to_move() const { return history_.back().to_move; }
  int move_count() const { return static_cast<int>(history_.size()) - 1; }
  // The last move for 0, the one before it for 1, and so on. One that put down no stone is a pass.
  std::optional<Move> recent_move(int age) const {
    return age < move_count() ? std::optional(past(age).last_move) : std::nullopt;
  }
  // These look back by `age` moves, up to move_count(). The player is the one who moved then.
  Color past_player(int age) const { return past(age).to_move; }
  uint64_t past_hash(int age) const { return past(age).stones; }
  // Where simple ko forbade that player to take back, or kNoCell.
  Cell past_ko(int age) const;
  // The board of one move earlier, from the one of that age.
  Board board_before(const Board& board, int age) const;
  bool pass_ends_game() const { return passes_ >= 1; }
  // Play may still go on, as it does when a count is disputed.
  bool is_over() const { return passes_ >= 2 || has_no_result_ || winner(); }
  // Who has won outright, as only a variant allows.
  std::optional<Color> winner() const { return variant_ ? variant_->winner() : std::nullopt; }
  // Under simple ko, a cycle with no pass in it has come round twice.
  bool has_no_result() const { return has_no_result_; }

  Legality legality(Move move) const;
  bool is_legal(Move move) const { return legality(move) == Legality::legal; }
  // Whether ko or superko forbids this empty cell.
  bool is_ko_banned(Cell cell) const {
    return is_ko_recapture(cell) || (rules_.ko != KoRule::simple && repeats_position(cell));
  }
  CellSet ko_bans() const;
  // Replaces `moves`. The pass comes last, or the move that a variant puts in its place.
  void legal_moves(std::vector<Move>& moves) const;

  // The move must be legal, but may break superko. Allocates nothing in a game of ordinary length.
  void play(Move move) { variant_ ? play_variant(move) : play_go(move, opponent(to_move())); }
  // For play out of turn.
  void set_to_move(Color player);
  void set_rules(Rules rules, float komi);
  // For a variant that has settings of its own, and so is no part of the Rules.
  void set_variant(std::shared_ptr<const Variant> variant) { variant_ = std::move(variant); }
  // The game goes on as if the last passes had not counted towards its end.
  void resume() { passes_ = 0; }
  // Replaces the stones. Prisoners stay, and earlier moves are forgotten.
  void set_board(Board board, Color to_move);

  bool operator==(const Position& other) const;

 private:
  static constexpr size_t kSeenBits = 8192;

  struct Situation {
    uint64_t stones = 0;
    Color to_move = Color::black;
    uint8_t captures = 0;  // A bit for each neighbour of the last move that it took.
    Move last_move = {};
    int16_t ko_cell = kNoCell;

    bool operator==(const Situation&) const = default;
  };

  static std::array<size_t, 3> seen_bits(uint64_t stones) {
    return {stones % kSeenBits, (stones >> 16) % kSeenBits, (stones >> 32) % kSeenBits};
  }
  const Situation& past(int age) const { return history_[move_count() - age]; }
  void play_variant(Move move);
  void play_go(Move played, Color next_player);
  bool shows_no_handicap(Move move) const;
  bool is_forbidden_suicide(Cell cell) const;
  bool is_ko_recapture(Cell cell) const {
    return cell == history_.back().ko_cell && to_move() == ko_player_;
  }
  template <typename Set>
  Set ko_bans_among(const Set& empty) const;
  bool repeats_position(Cell cell) const;
  bool has_cycled_twice() const;
  void remember(const Situation& situation);

  Board board_;
  Rules rules_;
  float komi_;
  std::shared_ptr<const Variant> variant_;
  Color ko_player_ = Color::black;
  Color button_taker_ = Color::empty;
  int ko_start_ = 0;  // Where superko's history begins: no position before the button's can recur.
  int passes_ = 0;
  bool has_no_result_ = false;
  bool white_has_begun_ = false;
  int handicap_ = 0;
  std::array<int, 2> placed_ = {};
  std::vector<Situation> history_;  // Ends with the present.
  std::bitset<kSeenBits> seen_;     // A Bloom filter of its hashes, which spares most searches.
};

}  // namespace keima
