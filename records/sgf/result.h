#pragma once

#include <optional>
#include <string_view>

namespace keima {

struct SgfResult {
  double black_points = 0;         // 1, 0, or a half for a draw.
  std::optional<float> lead = {};  // Black's, if the game was counted.
  bool forfeited = false;          // By a fault or on time.
};

// From text such as "B+3.5" or "W+Resign". Nothing unless it is a win or a draw.
std::optional<SgfResult> parse_result(std::string_view text);

}  // namespace keima
