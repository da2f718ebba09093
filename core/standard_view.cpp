#include "core/standard_view.h"

#include "core/symmetry.h"

namespace keima {

StandardView::StandardView(const Board& original, std::optional<Color> as_black)
    : board_(original.shape()) {
  const Shape shape = original.shape();
  std::vector<Color> least;
  std::vector<Color> image(shape.area());
  for (const bool swaps : {false, true}) {
    if (as_black && swaps != (as_black == Color::white)) continue;
    for (int number = 0; number < symmetry_count(shape); ++number) {
      for_each_image(shape, Symmetry(number, shape), [&](int from, int to) {
        const Color stone = original.at(shape.move(from));
        image[to] = swaps && stone != Color::empty ? opponent(stone) : stone;
      });
      if (!least.empty() && image >= least) continue;
      least = image;
      symmetry_ = number;
      swaps_ = swaps;
    }
  }
  sources_.resize(shape.area());
  board_.for_each_point([&](Move point, Cell cell) {
    sources_[shape.index(to_view(point))] = point;
    if (const Color stone = least[shape.index(point)]; stone != Color::empty)
      board_.play(cell, stone);
  });
}

Move StandardView::to_view(Move point) const {
  return board_.shape().move(Symmetry(symmetry_, board_.shape()).index(point.x(), point.y()));
}

Move StandardView::from_view(Move point) const { return sources_[board_.shape().index(point)]; }

}  // namespace keima
