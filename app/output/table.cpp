#include "app/output/table.h"

#include <fmt/format.h>

#include <algorithm>

#include "app/output/console.h"

namespace keima {

void print_table(const TextTable& table) {
  std::vector<size_t> widths(table.front().size());
  for (const std::vector<std::string>& row : table) {
    for (size_t i = 0; i < row.size(); ++i) {
      const auto letters = std::ranges::count_if(row[i], [](char c) { return (c & 0xc0) != 0x80; });
      widths[i] = std::max<size_t>(widths[i], letters);
    }
  }
  for (const std::vector<std::string>& row : table) {
    std::string line = fmt::format("{:<{}}", row[0], widths[0]);
    for (size_t i = 1; i < row.size(); ++i) line += fmt::format("  {:>{}}", row[i], widths[i]);
    print_line(line.substr(0, line.find_last_not_of(' ') + 1));
  }
  print_line("");
}

}  // namespace keima
