#include "core/handicap.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"

namespace keima {
namespace {

int most_fixed_stones(int size) {
  if (size < 7) return 0;
  return size % 2 == 1 && size > 7 ? 9 : 4;
}

// The edge counts as nearer than it is, which keeps stones off the lowest lines.
double room_at(Move point, Shape shape, const std::vector<Move>& stones) {
  const int line =
      std::min({point.x(), point.y(), shape.width - 1 - point.x(), shape.height - 1 - point.y()});
  double room = 1.5 * line + 0.5;
  for (const Move stone : stones)
    room = std::min(room, std::hypot(stone.x() - point.x(), stone.y() - point.y()));
  return room;
}

}  // namespace

bool has_fixed_handicap(Shape shape, int stones) {
  return shape.width == shape.height && stones >= 2 && stones <= most_fixed_stones(shape.width);
}

std::vector<Move> fixed_handicap(int size, int stones) {
  if (size < 7) throw UsageError("a handicap needs a board of 7x7 or more");
  const int most = most_fixed_stones(size);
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

std::vector<Move> free_handicap(Shape shape, int stones) {
  if (stones < 2 || stones >= shape.area())
    throw UsageError("a free handicap on this board is 2 to {} stones", shape.area() - 1);
  const int fixed =
      shape.width == shape.height ? std::min(stones, most_fixed_stones(shape.width)) : 0;
  std::vector<Move> points = fixed > 0 ? fixed_handicap(shape.width, fixed) : std::vector<Move>();
  while (std::ssize(points) < stones) {
    std::vector<double> rooms(shape.area());
    for (int i = 0; i < shape.area(); ++i) rooms[i] = room_at(shape.move(i), shape, points);
    points.push_back(shape.move(static_cast<int>(std::ranges::max_element(rooms) - rooms.begin())));
  }
  return points;
}

}  // namespace keima
