#include "train/metrics.h"

#include <array>
#include <cmath>
#include <nlohmann/json.hpp>

namespace keima {
namespace {

constexpr std::array<std::pair<const char*, double Losses::*>, 5> kLosses = {{
    {"loss", &Losses::total},
    {"policy_loss", &Losses::policy},
    {"value_loss", &Losses::value},
    {"score_loss", &Losses::score},
    {"ownership_loss", &Losses::ownership},
}};

double rounded(double x, double scale) { return std::round(x * scale) / scale; }

}  // namespace

std::string to_json(const GenerationMetrics& metrics) {
  nlohmann::ordered_json line = {
      {"generation", metrics.totals.generation},
      {"seconds", rounded(metrics.totals.seconds, 1e3)},
      {"games", metrics.totals.games},
      {"samples", metrics.totals.samples},
      {"window_rows", metrics.window_rows},
      {"evals_per_second", std::round(metrics.evals_per_second)},
      {"samples_per_second", std::round(metrics.samples_per_second)},
      {"learning_rate", rounded(metrics.learning_rate, 1e12)},
  };
  for (const auto& [name, loss] : kLosses) line[name] = rounded(metrics.trained.*loss, 1e6);
  for (const auto& [name, loss] : kLosses) {
    auto& entry = line[std::string("fresh_") + name];
    if (metrics.fresh) entry = rounded((*metrics.fresh).*loss, 1e6);
  }
  return line.dump();
}

void repair_metrics(const Path& path) {
  if (!std::filesystem::exists(path)) return;
  const std::string text = read_file(path, 1 << 30);
  if (!text.empty() && text.back() != '\n') write_file(path, text.substr(0, text.rfind('\n') + 1));
}

void MeanLosses::add(const Losses& losses) {
  ++count_;
  for (const auto& [name, loss] : kLosses) mean_.*loss += (losses.*loss - mean_.*loss) / count_;
}

std::optional<Losses> MeanLosses::mean() const {
  return count_ == 0 ? std::nullopt : std::optional(mean_);
}

}  // namespace keima
