#include "core/handicap.h"

#include "base/error.h"

namespace keima {

std::vector<Move> fixed_handicap(int size, int stones) {
  if (size < 7) throw UsageError("a handicap needs a board of 7x7 or more");
  const int most = size % 2 == 1 && size > 7 ? 9 : 4;
  if (stones < 2 || stones > most) {
    throw UsageError("a handicap on {0}x{0} is 2 to {1} stones, not {2}", size, most, stones);
  }
  const int near = size >= 12 ? 3 : 2;
  const int far = size - 1 - near;
  const int middle = size / 2;
  std::vector<Move> points = {Move::at(near, far),   Move::at(far, near),    Move::at(near, near),
                              Move::at(far, far),    Move::at(near, middle), Move::at(far, middle),
                              Move::at(middle, far), Move::at(middle, near)};
  points.resize(stones);
  if (stones >= 5 && stones % 2 == 1) points.back() = Move::at(middle, middle);
  return points;
}

}  // namespace keima
