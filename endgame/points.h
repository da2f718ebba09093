#pragma once

#include <cstdint>
#include <string>

namespace keima {

// Exact fractions of a point, over one denominator. Means come from halving, and from kos that take
// three moves or a few more, so whole numbers serve, and are far quicker than reduced fractions.
using Points = int64_t;
constexpr Points kPoint = (int64_t{1} << 24) * 729 * 25 * 7;

// To the nearest hundredth, or 384th.
Points to_points(double value);
inline double to_double(Points points) { return static_cast<double>(points) / kPoint; }
// Whether its denominator is so far from the limit that no division can have rounded it.
bool is_exact(Points points);
// Such as "7/8", "-3" or "9/4".
std::string fraction_text(Points points);

}  // namespace keima
