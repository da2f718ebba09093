#include "engine/ending/shapes.h"

#include <bitset>
#include <string_view>

#include "core/symmetry.h"

namespace keima {
namespace {

// Three rows of three. A and B are stones of the two players, a and b are anything but such a
// stone, and # is off the board.
constexpr std::string_view kUrgentShapes[] = {
    "ABA...???", "AB....?.?", "AB?A..a.?", ".B.A.....",               // Hane
    "AB?B.b?b?", "AB?B.A???", "?A?B.Bbbb",                            // Cuts
    "A.?B.?###", "BA?A.B###", "?A?a.B###", "?ABa.a###", "?BAA.B###",  // On the edge
};
constexpr int kShapeCentre = 4;

using ShapeTable = std::bitset<1 << 16>;

bool fits_mark(char mark, Color point, Color a) {
  switch (mark) {
    case 'A':
      return point == a;
    case 'B':
      return point == opponent(a);
    case 'a':
      return point != a;
    case 'b':
      return point != opponent(a);
    case '.':
      return point == Color::empty;
    case '#':
      return point == Color::edge;
    default:
      return true;
  }
}

void add_fillings(ShapeTable& table, const std::array<char, 9>& marks, Color a, int next, int key) {
  if (next == std::ssize(marks)) return void(table.set(key));
  if (next == kShapeCentre) return add_fillings(table, marks, a, next + 1, key);
  for (const Color point : {Color::black, Color::white, Color::empty, Color::edge}) {
    if (fits_mark(marks[next], point, a))
      add_fillings(table, marks, a, next + 1, 4 * key + static_cast<int>(point));
  }
}

ShapeTable shape_table() {
  constexpr Shape kSquare{3, 3};
  ShapeTable table;
  for (const std::string_view shape : kUrgentShapes) {
    for (int number = 0; number < symmetry_count(kSquare); ++number) {
      std::array<char, 9> marks = {};
      for_each_image(kSquare, Symmetry(number, kSquare),
                     [&](int from, int to) { marks[to] = shape[from]; });
      for (const Color a : {Color::black, Color::white}) add_fillings(table, marks, a, 0, 0);
    }
  }
  return table;
}

}  // namespace

bool is_urgent_shape(const Board& board, Cell cell) {
  static const ShapeTable table = shape_table();
  const int row = board.stride();
  int key = 0;
  for (const int step : {-row - 1, -row, -row + 1, -1, 1, row - 1, row, row + 1})
    key = 4 * key + static_cast<int>(board.at(cell + step));
  return table[key];
}

}  // namespace keima
