#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace keima {

struct CsvRow {
  int line = 0;  // Where it starts.
  std::vector<std::string> cells;
};

// RFC 4180, for text whose lines end in LF. A quote that does not open a cell is part of it.
// Throws "line N: …" for one that is never closed.
std::vector<CsvRow> parse_csv(std::string_view text, char separator);

}  // namespace keima
