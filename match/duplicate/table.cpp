#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <span>

#include "base/csv.h"
#include "base/encoding.h"
#include "base/error.h"
#include "base/text.h"
#include "match/duplicate/matchpoints.h"
#include "records/sgf/result.h"

namespace keima {
namespace {

constexpr double kLargestNet = 2000;

struct Columns {
  size_t header_row;
  std::map<std::string, size_t> by_name;
};

void replace_all(std::string& text, std::string_view from, std::string_view to) {
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
}

// Runs of spaces of any kind become one.
std::string tidy(std::string cell) {
  for (const char* space : {"\u00a0", "\u202f", "\u3000"}) replace_all(cell, space, " ");
  for (const char* invisible : {"\u200b", "\ufeff"}) replace_all(cell, invisible, "");
  std::string text;
  for (const std::string& word : split_words(one_line(cell)))
    text += (text.empty() ? "" : " ") + word;
  return text;
}

// A title may stand above the header, and "Net score" means net, but "Black rank" nothing.
std::optional<Columns> find_columns(const std::vector<CsvRow>& rows) {
  for (size_t row = 0; row < rows.size(); ++row) {
    Columns columns{row, {}};
    for (size_t column = 0; column < rows[row].cells.size(); ++column) {
      std::string name = lower_case(rows[row].cells[column]);
      name = name.substr(0, name.find('('));
      std::ranges::replace(name, '_', ' ');
      name = tidy(name);
      for (const std::string_view filler : {" player", " name", " score", " result", " number"}) {
        if (name.ends_with(filler)) name.resize(name.size() - filler.size());
      }
      columns.by_name.try_emplace(name, column);
    }
    const auto has = [&](const char* name) { return columns.by_name.contains(name); };
    if (has("black") && has("white") && has("net")) return columns;
  }
  return std::nullopt;
}

// Such as "-2.5", "−2,5", "(2.5)", "2½" or "W+2.5". No net score has thousands.
std::optional<double> parse_net(std::string text) {
  for (const char* minus : {"\u2212", "\u2013"}) replace_all(text, minus, "-");
  replace_all(text, "½", ".5");
  replace_all(text, ",", ".");
  std::erase_if(text, [](char c) { return c == ' ' || c == '\''; });
  if (text.starts_with('(') && text.ends_with(')')) text = "-" + text.substr(1, text.size() - 2);
  std::optional<double> net = parse_number<double>(text);
  if (const std::optional<SgfResult> result = parse_result(text); !net && result) {
    if (result->forfeited || lower_case(text).find("+r") != std::string::npos)
      return uncounted_net(result->black_points);
    net = result->lead;
  }
  return net && std::abs(*net) <= kLargestNet ? net : std::nullopt;
}

std::vector<DuplicateGame> games_of(const std::vector<CsvRow>& rows, const Columns& columns) {
  std::vector<DuplicateGame> games;
  std::map<std::string, std::string> spellings;
  const CsvRow& header = rows[columns.header_row];
  for (const CsvRow& row : std::span(rows).subspan(columns.header_row + 1)) {
    const auto cell = [&](const std::string& name) {
      const auto found = columns.by_name.find(name);
      const bool is_there = found != columns.by_name.end() && found->second < row.cells.size();
      return is_there ? tidy(row.cells[found->second]) : "";
    };
    // A name typed in two cases, or with its accents composed in two ways, is one player.
    const auto player = [&](const std::string& name) {
      if (cell(name).empty()) throw Error("line {}: the {} player is missing", row.line, name);
      return spellings.try_emplace(to_folded_nfc(cell(name)), cell(name)).first->second;
    };
    if ((cell("black") + cell("white") + cell("net")).empty() || row.cells == header.cells)
      continue;
    const auto is_filled = [](const std::string& extra) { return !trim(extra).empty(); };
    if (row.cells.size() > header.cells.size() &&
        std::any_of(row.cells.begin() + std::ssize(header.cells), row.cells.end(), is_filled))
      throw Error("line {}: it has more cells than the header; put quotes around one with a comma",
                  row.line);
    DuplicateGame game{player("black"), player("white"), 0, to_folded_nfc(cell("board"))};
    if (const std::optional<double> number = parse_number<double>(game.board))
      game.board = fmt::to_string(*number);
    if (game.black == game.white) throw Error("line {}: {} has both colours", row.line, game.black);
    if (columns.by_name.contains("board") && game.board.empty())
      throw Error("line {}: the board is missing", row.line);
    const std::optional<double> net = parse_net(cell("net"));
    if (!net)
      throw Error("line {}: net must be Black's lead, such as -2.5 or W+2.5, not '{:.30}'",
                  row.line, cell("net"));
    game.net = *net;
    games.push_back(std::move(game));
  }
  if (games.empty()) throw Error("line {}: no game follows the header", header.line);
  return games;
}

}  // namespace

std::vector<DuplicateGame> parse_duplicate_table(std::string_view bytes) {
  const std::string text = with_plain_line_ends(decode_text(bytes).text);
  for (const char separator : {',', ';', '\t', '|'}) {
    const std::vector<CsvRow> rows = parse_csv(text, separator);
    if (const std::optional<Columns> columns = find_columns(rows)) return games_of(rows, *columns);
  }
  throw Error("no line names the columns black, white and net");
}

}  // namespace keima
