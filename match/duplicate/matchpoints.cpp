#include "match/duplicate/matchpoints.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace keima {
namespace {

// Student's t for 95%, by the first terms of its series in the degrees of freedom.
double critical_value(double freedom) {
  if (freedom < 3) return freedom == 1 ? 12.706 : 4.303;
  return 1.96 + 2.372 / freedom + 2.823 / std::pow(freedom, 2) + 2.556 / std::pow(freedom, 3);
}

double mean_of(const std::vector<double>& values) {
  return values.empty()
             ? 0
             : std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

void summarise(const std::map<std::string, std::vector<double>>& by_board, DuplicateScore& score) {
  std::vector<double> leads;
  leads.reserve(by_board.size());
  for (const auto& [board, games] : by_board) leads.push_back(mean_of(games));
  const auto count = static_cast<double>(leads.size());
  score.lead = mean_of(leads);
  if (count < 2) return;
  double squares = 0;
  for (const double lead : leads) squares += std::pow(lead - score.lead, 2);
  score.margin = critical_value(count - 1) * std::sqrt(squares / (count - 1) / count);
}

}  // namespace

std::vector<DuplicateScore> score_duplicate(std::vector<DuplicateGame>& games) {
  std::map<std::string, std::vector<double>> nets;
  for (const DuplicateGame& game : games) nets[game.board].push_back(game.net);
  std::map<std::string, double> means;
  for (auto& [board, list] : nets) {
    std::ranges::sort(list);
    std::vector<double> counted = list;
    std::erase_if(counted, [](double net) { return std::isinf(net); });
    means[board] = mean_of(counted);
  }

  std::map<std::string, DuplicateScore> scores;
  std::map<std::string, std::map<std::string, std::vector<double>>> leads;
  const auto credit = [&](const std::string& name, const std::string& board, double points,
                          double lead) {
    DuplicateScore& score = scores.try_emplace(name, DuplicateScore{name}).first->second;
    score.matchpoints += points;
    ++score.games;
    if (std::isfinite(lead)) leads[name][board].push_back(lead);
  };
  for (DuplicateGame& game : games) {
    const std::vector<double>& all = nets[game.board];
    const auto ties = std::ranges::equal_range(all, game.net);
    game.black_matchpoints =
        static_cast<double>(ties.begin() - all.begin()) + static_cast<double>(ties.size() - 1) / 2;
    game.white_matchpoints = static_cast<double>(all.size() - 1) - game.black_matchpoints;
    credit(game.black, game.board, game.black_matchpoints, game.net - means[game.board]);
    credit(game.white, game.board, game.white_matchpoints, means[game.board] - game.net);
  }
  std::vector<DuplicateScore> ranked;
  for (auto& [name, score] : scores) {
    summarise(leads[name], score);
    ranked.push_back(std::move(score));
  }
  std::ranges::stable_sort(ranked, std::greater(), &DuplicateScore::matchpoints);
  return ranked;
}

}  // namespace keima
