#include "app/compare/comparison.h"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "match/rating/standings_json.h"

namespace keima {
namespace {

std::string elo_with_interval(const EloEstimate& elo) {
  return fmt::format("{:+} ({} to {})", std::llround(elo.elo), std::llround(elo.low()),
                     std::llround(elo.high()));
}

std::string margin_with_interval(const std::optional<Margin>& margin) {
  if (!margin) return "";
  return fmt::format("{:+.1f} ({:.1f} to {:.1f})", margin->points, margin->low(), margin->high());
}

const char* verdict_word(GainVerdict verdict) {
  if (verdict == GainVerdict::unclear) return "unclear";
  return verdict == GainVerdict::stronger ? "stronger" : "weaker";
}

std::string score_text(double points, int64_t games) {
  return fmt::format("{:.1f}% of {}", 100 * points / static_cast<double>(games), games);
}

TextTable with_opponent_titles(std::vector<std::string> titles, const Comparison& comparison) {
  for (const PairScore& pair : comparison.scores.front().front())
    titles.push_back("Against " + pair.b);
  return {titles};
}

nlohmann::ordered_json run_json(const Comparison::Run& run, double elo, const RunScores& scores) {
  nlohmann::ordered_json json = {{"seed", run.seed},
                                 {"path", run.folder.string()},
                                 {"generation", run.totals.generation},
                                 {"games", run.totals.games},
                                 {"elo", std::round(elo)}};
  for (const PairScore& pair : scores) {
    json["against"].push_back({{"name", pair.b},
                               {"wins", pair.wins},
                               {"losses", pair.losses},
                               {"draws", pair.draws},
                               {"margin", to_json(pair.leads.margin())}});
  }
  return json;
}

}  // namespace

nlohmann::ordered_json to_json(const Comparison& comparison) {
  using Json = nlohmann::ordered_json;
  const std::vector<std::string> keys = differing_keys(comparison.trials);
  Json trials = Json::array();
  for (size_t i = 0; i < comparison.trials.size(); ++i) {
    const TrialRating& rating = comparison.ratings[i];
    Json& json = trials.emplace_back(Json{{"name", comparison.trials[i].name}});
    json.update(to_json(rating.strength.elo));
    json.update({{"seeds", rating.run_elos.size()},
                 {"margin", to_json(rating.strength.margin)},
                 {"gain", nullptr},
                 {"settings", Json::object()}});
    if (rating.gain) {
      json["gain"] = to_json(rating.gain->elo);
      json["gain"].update({{"margin", to_json(rating.gain->margin)},
                           {"verdict", verdict_word(rating.verdict)},
                           {"judged_by", rating.is_judged_by_margin ? "margin" : "elo"}});
    }
    for (const std::string& key : keys)
      json["settings"][key] = comparison.trials[i].settings.at(key);
    for (size_t run = 0; run < rating.run_elos.size(); ++run) {
      json["runs"].push_back(
          run_json(comparison.runs[i][run], rating.run_elos[run], comparison.scores[i][run]));
    }
  }
  return {{"trials", trials}};
}

TextTable ratings_table(const Comparison& comparison) {
  TextTable table = {{"Trial", "Elo", "Margin in points", "Gain in Elo", "Gain in points"}};
  for (size_t i = 0; i < comparison.trials.size(); ++i) {
    const TrialRating& rating = comparison.ratings[i];
    table.push_back({comparison.trials[i].name, elo_with_interval(rating.strength.elo),
                     margin_with_interval(rating.strength.margin),
                     rating.gain ? elo_with_interval(rating.gain->elo) : "",
                     rating.gain ? margin_with_interval(rating.gain->margin) : ""});
  }
  return table;
}

TextTable scores_table(const Comparison& comparison) {
  TextTable table = with_opponent_titles({"Trial"}, comparison);
  for (size_t i = 0; i < comparison.trials.size(); ++i) {
    std::vector<std::string>& row = table.emplace_back(1, comparison.trials[i].name);
    for (size_t opponent = 0; opponent < comparison.scores[i].front().size(); ++opponent) {
      double points = 0;
      int64_t games = 0;
      for (const RunScores& run : comparison.scores[i]) {
        points += run[opponent].points();
        games += run[opponent].games();
      }
      row.push_back(score_text(points, games));
    }
  }
  return table;
}

TextTable runs_table(const Comparison& comparison) {
  TextTable table =
      with_opponent_titles({"Trial", "Seed", "Generations", "Self-play games", "Elo"}, comparison);
  for (size_t i = 0; i < comparison.trials.size(); ++i) {
    for (size_t j = 0; j < comparison.runs[i].size(); ++j) {
      const Comparison::Run& run = comparison.runs[i][j];
      table.push_back({comparison.trials[i].name, std::to_string(run.seed),
                       std::to_string(run.totals.generation), std::to_string(run.totals.games),
                       fmt::format("{:+}", std::llround(comparison.ratings[i].run_elos[j]))});
      for (const PairScore& pair : comparison.scores[i][j])
        table.back().push_back(score_text(pair.points(), pair.games()));
    }
  }
  return table;
}

TextTable settings_table(const Comparison& comparison) {
  TextTable table = {{"Setting"}};
  for (const TrialSetup& trial : comparison.trials) table.front().push_back(trial.name);
  for (const std::string& key : differing_keys(comparison.trials)) {
    std::vector<std::string>& row = table.emplace_back(1, key);
    for (const TrialSetup& trial : comparison.trials) row.push_back(trial.settings.at(key));
  }
  return table;
}

std::vector<std::string> verdicts(const Comparison& comparison) {
  std::vector<std::string> sentences;
  const std::string& first = comparison.trials.front().name;
  for (size_t i = 1; i < comparison.trials.size(); ++i) {
    const TrialRating& rating = comparison.ratings[i];
    const std::string& name = comparison.trials[i].name;
    const std::string finding =
        rating.verdict == GainVerdict::unclear
            ? fmt::format("These runs cannot tell {} from {}.", name, first)
            : fmt::format("{} is {} than {}.", name, verdict_word(rating.verdict), first);
    sentences.push_back(rating.is_judged_by_margin
                            ? finding + " That is by the margin, since the games were one-sided."
                            : finding);
  }
  return sentences;
}

}  // namespace keima
