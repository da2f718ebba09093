#include "base/csv.h"

#include "base/error.h"
#include "base/text.h"

namespace keima {

std::vector<CsvRow> parse_csv(std::string_view text, char separator) {
  std::vector<CsvRow> rows = {{1, {""}}};
  int line = 1;
  bool is_quoted = false;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    std::string& cell = rows.back().cells.back();
    line += c == '\n' ? 1 : 0;
    if (is_quoted && text.substr(at, 2) == "\"\"") {
      cell += text[at++];
    } else if (c == '"' && (is_quoted || trim(cell).empty())) {
      is_quoted = !is_quoted;
    } else if (is_quoted || (c != separator && c != '\n')) {
      cell += c;
    } else if (c == separator) {
      rows.back().cells.emplace_back();
    } else {
      rows.push_back({line, {""}});
    }
  }
  if (is_quoted) throw Error("line {}: a quote is never closed", rows.back().line);
  return rows;
}

}  // namespace keima
