#pragma once

#include <cmath>

namespace keima {

// With every point owned, the lead in area has the parity of the board. So results change in steps
// of two points of komi: this is 0 at a komi that allows a draw, and ±0.5 half a point either side.
inline float komi_parity_wave(float our_komi, int area) {
  const float offset = std::remainder(our_komi + static_cast<float>(area % 2), 2.0F);
  return std::abs(offset) <= 0.5F ? offset : std::copysign(1.0F, offset) - offset;
}

}  // namespace keima
