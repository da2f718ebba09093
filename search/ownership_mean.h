#pragma once

#include <span>
#include <vector>

namespace keima {

// For Black, in the order of Shape::index.
class OwnershipMean {
 public:
  void add(std::span<const float> ownership, int sign) {
    sums_.resize(ownership.size());
    for (size_t i = 0; i < sums_.size(); ++i) sums_[i] += static_cast<float>(sign) * ownership[i];
    ++count_;
  }

  // Empty if nothing has been added.
  std::vector<float> mean(int sign = 1) const {
    std::vector<float> values(sums_.size());
    for (size_t i = 0; i < sums_.size(); ++i)
      values[i] = static_cast<float>(sign * sums_[i] / count_);
    return values;
  }

 private:
  std::vector<double> sums_;
  double count_ = 0;
};

}  // namespace keima
