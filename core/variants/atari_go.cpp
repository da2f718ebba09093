#include "core/variants/atari_go.h"

#include <algorithm>

#include "core/position.h"

namespace keima {
namespace {

// An escape's logit leads by this much. Other moves stay open, for a weak level that overlooks the
// threat.
constexpr float kEscapeLead = 5;

class AtariGo final : public Variant {
 public:
  explicit AtariGo(std::optional<Color> captor) : captor_(captor) {}

  Step play(const Position& position, Move move) const override {
    static const AtariGo won_by_black(Color::black);
    static const AtariGo won_by_white(Color::white);
    const Board& board = position.board();
    const Color victim = opponent(position.to_move());
    if (captor_ || !move.is_point() || !board.is_last_liberty(board.cell(move), victim))
      return {victim};
    return {victim, unowned(victim == Color::white ? &won_by_black : &won_by_white)};
  }

  std::optional<Color> winner() const override { return captor_; }
  std::string_view winning_event() const override { return "the first capture"; }
  std::optional<float> usual_komi() const override { return 0.5F; }

  std::vector<Move> winning_moves(const Position& position) const override {
    std::vector<Move> moves;
    const Board& board = position.board();
    const Color victim = opponent(position.to_move());
    (board.empty_points() & board.stones(victim).around(board.stride())).for_each([&](Cell cell) {
      if (board.is_last_liberty(cell, victim) && position.is_legal(board.move(cell)))
        moves.push_back(board.move(cell));
    });
    return moves;
  }

  void adjust_logits(const Position& position, std::span<const Move> moves,
                     std::span<float> logits) const override {
    const Board& board = position.board();
    const float top = std::ranges::max(logits);
    for (size_t i = 0; i < moves.size(); ++i) {
      if (moves[i].is_point() && board.is_last_liberty(board.cell(moves[i]), position.to_move()))
        logits[i] = top + kEscapeLead;
    }
  }

 private:
  std::optional<Color> captor_;
};

}  // namespace

const Variant* atari_go() {
  static const AtariGo start(std::nullopt);
  return &start;
}

}  // namespace keima
