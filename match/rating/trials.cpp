#include "match/rating/trials.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "match/rating/student.h"

namespace keima {
namespace {

constexpr double kOneSidedScore = 0.9;

// One figure for each run of a trial.
struct Sample {
  std::vector<double> values;
  // Runs that sweep their games all get one rating, which does not show that they are alike.
  double least_variance = 0;

  int64_t size() const { return std::ssize(values); }
  double mean() const {
    return std::reduce(values.begin(), values.end()) / static_cast<double>(size());
  }
  double variance_of_mean() const {
    const double centre = mean();
    double scatter = 0;
    for (const double value : values) scatter += (value - centre) * (value - centre);
    const auto count = static_cast<double>(size());
    return std::max(scatter / (count - 1), least_variance) / count;
  }
};

template <typename Estimate>
Estimate mean_of(const Sample& sample) {
  return {sample.mean(), student_factor(sample.size() - 1) * std::sqrt(sample.variance_of_mean())};
}

template <typename Estimate>
Estimate difference_of(const Sample& sample, const Sample& other) {
  return {sample.mean() - other.mean(),
          student_factor(sample.size() + other.size() - 2) *
              std::sqrt(sample.variance_of_mean() + other.variance_of_mean())};
}

// The extra draw keeps the rating of a sweep finite.
double smoothed_score(const PairScore& pair) {
  return (pair.points() + 0.5) / static_cast<double>(pair.games() + 1);
}

// An opponent counts by how much its games tell about an average run.
std::vector<double> opponent_weights(const std::vector<TrialScores>& trials) {
  std::vector<double> weights(trials.front().front().size());
  for (const TrialScores& trial : trials) {
    for (const RunScores& run : trial) {
      for (size_t i = 0; i < run.size(); ++i)
        weights[i] += smoothed_score(run[i]) * (1 - smoothed_score(run[i]));
    }
  }
  const double total = std::reduce(weights.begin(), weights.end());
  for (double& weight : weights) weight /= total;
  return weights;
}

Sample elo_sample(const TrialScores& trial, const std::vector<double>& weights) {
  Sample sample;
  for (const RunScores& run : trial) {
    double& elo = sample.values.emplace_back();
    for (size_t i = 0; i < run.size(); ++i) {
      const double score = smoothed_score(run[i]);
      const double scale = weights[i] * kEloPerLogit;
      elo += scale * std::log(score / (1 - score));
      const int64_t games = run[i].games();
      if (std::max(run[i].wins, run[i].losses) < games) continue;
      sample.least_variance += scale * scale / (score * (1 - score)) /
                               static_cast<double>((games + 1) * std::ssize(trial));
    }
  }
  return sample;
}

// A margin tells as much against a far opponent as against a near one, so all count alike.
std::optional<Sample> margin_sample(const TrialScores& trial) {
  Sample sample;
  for (const RunScores& run : trial) {
    double& points = sample.values.emplace_back();
    for (const PairScore& pair : run) {
      const std::optional<Margin> margin = pair.leads.margin();
      if (!margin) return std::nullopt;
      points += margin->points / static_cast<double>(run.size());
    }
  }
  return sample;
}

// Whether both won nearly all games against each opponent, or both lost them.
bool are_alike_one_sided(const TrialScores& trial, const TrialScores& other) {
  const auto score = [](const TrialScores& runs, size_t opponent) {
    double sum = 0;
    for (const RunScores& run : runs)
      sum += run[opponent].points() / static_cast<double>(run[opponent].games());
    return sum / static_cast<double>(runs.size());
  };
  for (size_t opponent = 0; opponent < trial.front().size(); ++opponent) {
    const double ours = score(trial, opponent);
    const double theirs = score(other, opponent);
    if (std::min(ours, theirs) < kOneSidedScore && std::max(ours, theirs) > 1 - kOneSidedScore)
      return false;
  }
  return true;
}

GainVerdict verdict_of(const auto& gain) {
  if (gain.low() > 0) return GainVerdict::stronger;
  return gain.high() < 0 ? GainVerdict::weaker : GainVerdict::unclear;
}

}  // namespace

std::vector<TrialRating> rate_trials(const std::vector<TrialScores>& trials) {
  const std::vector<double> weights = opponent_weights(trials);
  const Sample first_elos = elo_sample(trials.front(), weights);
  const std::optional<Sample> first_margins = margin_sample(trials.front());
  std::vector<TrialRating> ratings;
  for (const TrialScores& trial : trials) {
    const Sample elos = elo_sample(trial, weights);
    const std::optional<Sample> margins = margin_sample(trial);
    TrialRating& rating = ratings.emplace_back();
    rating.run_elos = elos.values;
    rating.strength.elo = mean_of<EloEstimate>(elos);
    if (margins) rating.strength.margin = mean_of<Margin>(*margins);
    if (ratings.size() == 1) continue;

    Strength& gain = rating.gain.emplace();
    gain.elo = difference_of<EloEstimate>(elos, first_elos);
    if (margins && first_margins) gain.margin = difference_of<Margin>(*margins, *first_margins);
    rating.is_judged_by_margin = gain.margin && are_alike_one_sided(trial, trials.front());
    rating.verdict = rating.is_judged_by_margin ? verdict_of(*gain.margin) : verdict_of(gain.elo);
  }
  return ratings;
}

}  // namespace keima
