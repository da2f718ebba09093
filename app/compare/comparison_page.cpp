#include "app/compare/comparison_page.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/build_info.h"

namespace keima {
namespace {

constexpr std::string_view kComparisonTitle = "<title>Keima comparison</title>";
constexpr std::string_view kComparisonHead = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
:root { color-scheme: light dark; }
body { max-width: 60em; margin: 2em auto; padding: 0 1em; font: 15px/1.45 system-ui, sans-serif; }
h1 { font-size: 20px; }
h2 { font-size: 16px; margin-top: 2em; }
div { overflow-x: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: 0.3em 0.8em; border-bottom: 1px solid #8884; text-align: right; }
tr > :first-child { padding-left: 0; text-align: left; }
svg { width: 100%; min-width: 36em; fill: currentColor; font-size: 13px; }
</style>
)";

std::string as_html(std::string_view text) {
  std::string html;
  for (const char c : text)
    c == '<' || c == '>' || c == '&' ? html += fmt::format("&#{};", int{c}) : html += c;
  return html;
}

std::string table_html(const TextTable& table) {
  std::string html = "<div><table>\n";
  for (const std::vector<std::string>& row : table) {
    html += "<tr>";
    for (const std::string& cell : row)
      html += fmt::format("<{0}>{1}</{0}>", &row == &table.front() ? "th" : "td", as_html(cell));
    html += "</tr>\n";
  }
  return html + "</table></div>\n";
}

// A line for each trial's interval, with a dot for each of its runs.
std::string chart_svg(const Comparison& comparison) {
  constexpr int kWidth = 900;
  constexpr int kRowHeight = 32;
  constexpr int kLetterWidth = 8;
  double low = kNoLimit;
  double high = -kNoLimit;
  size_t letters = 0;
  for (const TrialSetup& trial : comparison.trials) letters = std::max(letters, trial.name.size());
  for (const TrialRating& rating : comparison.ratings) {
    low = std::min({low, rating.strength.elo.low(), std::ranges::min(rating.run_elos)});
    high = std::max({high, rating.strength.elo.high(), std::ranges::max(rating.run_elos)});
  }
  const double step = 25 * std::exp2(std::max(0.0, std::ceil(std::log2((high - low) / 250))));
  const double first = std::floor(low / step);
  const int steps = std::max(1, static_cast<int>(std::ceil(high / step) - first));
  const auto left = static_cast<double>(kLetterWidth * letters + 30);
  const auto x = [&](double elo) {
    return std::lround(std::lerp(left, kWidth - 30.0, (elo / step - first) / steps));
  };

  const size_t bottom = kRowHeight * comparison.trials.size();
  std::string svg = fmt::format(
      R"(<div><svg viewBox="0 0 {} {}" role="img" aria-label="The Elo of each trial and run">)",
      kWidth, bottom + kRowHeight);
  for (int tick = 0; tick <= steps; ++tick) {
    const double elo = (first + tick) * step;
    svg += fmt::format(
        R"(<path d="M{0} 0V{1}" stroke="#8884"/><text x="{0}" y="{2}" text-anchor="middle">{3}</text>)",
        x(elo), bottom, bottom + 18, std::llround(elo));
  }
  for (size_t i = 0; i < comparison.trials.size(); ++i) {
    const TrialRating& rating = comparison.ratings[i];
    const EloEstimate& elo = rating.strength.elo;
    const size_t y = kRowHeight * i + kRowHeight / 2;
    svg += fmt::format(R"(<text y="{}">{}</text>)", y + 4, as_html(comparison.trials[i].name));
    svg += fmt::format(R"(<path d="M{} {}H{}M{} {}v20" stroke="#2a86c8" stroke-width="3"/>)",
                       x(elo.low()), y, x(elo.high()), x(elo.elo), y - 10);
    for (const double run : rating.run_elos)
      svg += fmt::format(R"(<circle cx="{}" cy="{}" r="4" opacity="0.7"/>)", x(run), y);
  }
  return svg + "</svg></div>\n";
}

std::string paragraph(std::string_view text) { return fmt::format("<p>{}</p>\n", as_html(text)); }

}  // namespace

std::string comparison_html(const Comparison& comparison) {
  std::string html = fmt::format("{}{}\n<h1>Keima comparison</h1>\n{}<h2>Strength</h2>\n",
                                 kComparisonHead, kComparisonTitle, paragraph(comparison.method));
  for (const std::string& verdict : verdicts(comparison)) html += paragraph(verdict);
  html += chart_svg(comparison);
  html += paragraph(
      "Each dot is a run, and each line is the 95% interval of a trial's mean Elo against the "
      "opponents. A gain is over the first trial. All intervals include the spread between seeds.");
  html += table_html(ratings_table(comparison));
  const TextTable settings = settings_table(comparison);
  html += "<h2>Settings that differ</h2>\n";
  html += settings.size() > 1 ? table_html(settings) : paragraph("No setting differs.");
  html += "<h2>Runs</h2>\n" + table_html(runs_table(comparison));
  return html + paragraph(fmt::format("Keima {}", version())) + "</html>\n";
}

bool is_comparison_page(const Path& file) {
  constexpr int kHeadBytes = 4096;
  return read_part(file, 0, kHeadBytes).find(kComparisonTitle) != std::string::npos;
}

}  // namespace keima
