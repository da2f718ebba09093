#include "train/data/replay_window.h"

#include <algorithm>
#include <cmath>

namespace keima {

// Wu, "Accelerating self-play learning in Go" (2019), appendix C.
int64_t ReplayWindow::capacity(int64_t run_rows) const {
  const double base = options_.min_rows;
  const double growth = 0.4 * (std::pow(static_cast<double>(run_rows) / base, 0.75) - 1) / 0.75;
  return std::min<int64_t>(std::llround(base * (1 + std::max(growth, 0.0))), options_.max_rows);
}

void ReplayWindow::add(std::vector<TrainingRow> rows, int64_t time) {
  added_ += std::ssize(rows);
  if (!rows.empty()) games_.push_back({time, std::ssize(rows)});
  for (TrainingRow& row : rows) rows_.push_back(std::move(row));
  for (const int64_t limit = capacity(added_); size() > limit; rows_.pop_front()) {
    if (--games_.front().rows_left == 0) games_.pop_front();
  }
}

double ReplayWindow::fullness() const {
  const int64_t expected = std::min({added_, capacity(added_), int64_t{options_.ample_rows}});
  return expected > size() ? static_cast<double>(size()) / static_cast<double>(expected) : 1;
}

std::vector<Shape> ReplayWindow::shapes() const {
  std::vector<Shape> shapes;
  for (const TrainingRow& row : rows_) {
    if (std::ranges::find(shapes, row.shape) == shapes.end()) shapes.push_back(row.shape);
  }
  return shapes;
}

int64_t ReplayWindow::oldest_time() const {
  return games_.empty() ? 0 : std::ranges::min(games_, {}, &Game::time).time;
}

void ReplayWindow::sample(int count, int64_t newest, Random& random, TrainingBatch& batch) const {
  std::vector<AugmentedRow> drawn(count);
  for (auto& [row, symmetry] : drawn) {
    row = &rows_[size() - 1 - random.below(std::min(newest, size()))];
    symmetry = static_cast<int>(random.below(symmetry_count(row->shape)));
  }
  fill_batch(drawn, batch);
}

}  // namespace keima
