#include "endgame/thermograph.h"

#include <algorithm>
#include <limits>

namespace keima {
namespace {

using Piece = Trajectory::Piece;

constexpr Points kForever = std::numeric_limits<Points>::max();
constexpr Points kHopeless = 4000 * kPoint;

// Where two lines cross strictly between `start` and `end`, or else `end`.
Points crossing(const Piece& a, const Piece& b, Points start, Points end) {
  if (a.slope == b.slope) return end;
  const Points at = start + (b.at(start) - a.at(start)) / (a.slope - b.slope);
  return at > start && at < end ? at : end;
}

// Just after that temperature.
bool is_above(const Piece& a, const Piece& b, Points start) {
  const Points gap = a.at(start) - b.at(start);
  // A crossing may have been rounded down.
  return std::abs(gap) >= std::max(1, std::abs(a.slope - b.slope)) ? gap > 0 : a.slope > b.slope;
}

// Visits each stretch in which both are straight and do not cross.
template <typename Visit>
void for_each_stretch(const Trajectory& first, const Trajectory& second, Visit visit) {
  auto a = first.pieces().begin();
  auto b = second.pieces().begin();
  for (Points start = kColdest; start != kForever;) {
    const Points a_end = a + 1 == first.pieces().end() ? kForever : a[1].start;
    const Points b_end = b + 1 == second.pieces().end() ? kForever : b[1].start;
    const Points end = crossing(*a, *b, start, std::min(a_end, b_end));
    visit(*a, *b, start, end);
    start = end;
    if (end == a_end) ++a;
    if (end == b_end) ++b;
  }
}

}  // namespace

Trajectory Trajectory::hopeless(Color player) { return Trajectory(-sign(player) * kHopeless); }

const Piece& Trajectory::piece_at(Points temperature) const {
  return *(std::ranges::upper_bound(pieces_, std::max(temperature, kColdest), {}, &Piece::start) -
           1);
}

Trajectory Trajectory::after_move(Color player, Points gain) const {
  Trajectory taxed = *this;
  for (Piece& piece : taxed.pieces_) {
    piece.value += gain - sign(player) * piece.start;
    piece.slope -= sign(player);
  }
  return taxed;
}

void Trajectory::append(Points start, const Piece& line) {
  if (pieces_.empty() || pieces_.back().slope != line.slope)
    pieces_.push_back({start, line.at(start), line.slope});
}

void Trajectory::append_best(Color player, const Piece& a, const Piece& b, Points start,
                             Points end) {
  for (; start != end; start = crossing(a, b, start, end))
    append(start, is_above(a, b, start) == (player == Color::black) ? a : b);
}

Trajectory Trajectory::best_for(Color player, const Trajectory& other) const {
  Trajectory best;
  best.pieces_.clear();
  for_each_stretch(*this, other, [&](const Piece& a, const Piece& b, Points start, Points end) {
    best.append_best(player, a, b, start, end);
  });
  return best;
}

Thermograph Thermograph::of_number(Points value) {
  if (value % kPoint == 0) return {Trajectory(value), Trajectory(value)};
  // A fraction's options are its neighbours on its own scale.
  Points step = kPoint / 2;
  while (value % step != 0 && step % 2 == 0) step /= 2;
  return from_scaffolds(of_number(value - step).white.after_move(Color::black, 0),
                        of_number(value + step).black.after_move(Color::white, 0));
}

// Where moving pays, the walls are the scaffolds. Elsewhere they are one mast, which rises straight
// unless a scaffold pushes it aside, as a ko's can. It starts from the simplest number that fits.
Thermograph Thermograph::from_scaffolds(const Trajectory& black, const Trajectory& white) {
  Thermograph walls;
  walls.black.pieces_.clear();
  walls.white.pieces_.clear();
  for_each_stretch(
      black, white, [&](const Piece& left, const Piece& right, Points start, Points end) {
        if (is_above(left, right, start)) {
          walls.black.append(start, left);
          walls.white.append(start, right);
          return;
        }
        const Points from = start == kColdest ? 0 : walls.black.at(start);
        const Piece mast{start, std::max(left.at(start), std::min(from, right.at(start))), 0};
        const bool is_pushed_up =
            left.slope > 0 && (right.slope >= 0 || end == kForever || left.at(end) > mast.value);
        for (Trajectory* wall : {&walls.black, &walls.white}) {
          wall->append_best(is_pushed_up ? Color::black : Color::white, mast,
                            is_pushed_up ? left : right, start, end);
        }
      });
  return walls;
}

Points Thermograph::temperature() const {
  return std::max(black.pieces().back().start, white.pieces().back().start);
}

bool Thermograph::is_ko() const {
  return black.piece_at(temperature() - 1).slope < -1 ||
         white.piece_at(temperature() - 1).slope > 1;
}

bool Thermograph::is_sente_for(Color player) const {
  return temperature() > 0 && wall(player).piece_at(temperature() - 1).slope == 0;
}

}  // namespace keima
