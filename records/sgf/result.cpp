#include "records/sgf/result.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "base/text.h"
#include "core/rules.h"

namespace keima {

std::optional<SgfResult> parse_result(std::string_view text) {
  const std::string lowered = lower_case(text);
  const std::string_view result = lowered;
  const size_t word_end = std::min(result.find('+'), result.find(" win"));
  const std::string_view word = trim(result.substr(0, word_end));
  const std::string_view how = trim(result.substr(result.find('+') + 1));
  const std::optional<double> margin = parse_number<double>(how);
  // Some programs write a draw as a win by no points.
  if (word == "draw" || word == "jigo" || margin == 0) return SgfResult{0.5, 0};

  const bool black_wins = word == "b" || word == "black";
  if (!black_wins && word != "w" && word != "white") return std::nullopt;
  SgfResult won{black_wins ? 1.0 : 0};
  if (margin && *margin > 0 && *margin <= kMaxKomi)
    won.lead = static_cast<float>(black_wins ? *margin : -*margin);
  won.forfeited = how.starts_with('f') || how.starts_with('t') || how.ends_with("time") ||
                  how.ends_with("forfeit");
  return won;
}

}  // namespace keima
