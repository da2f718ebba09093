#pragma once

#include <array>
#include <cstdint>

namespace keima {

// Student's 97.5% point over the normal one, to within 1%. It widens a deviation that was estimated
// with so many degrees of freedom, from 1 on.
inline double student_factor(int64_t freedom) {
  constexpr std::array kFirstPoints = {12.706, 4.303, 3.182, 2.776};
  if (freedom <= std::ssize(kFirstPoints)) return kFirstPoints.at(freedom - 1) / 1.96;
  const auto count = static_cast<double>(freedom);
  return 1 + 1.21 / count + 1.75 / (count * count);
}

}  // namespace keima
