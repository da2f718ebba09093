#include "train/run/metrics.h"

#include <cmath>
#include <nlohmann/json.hpp>
#include <sstream>
#include <utility>

#include "base/os/shared_files.h"
#include "base/text.h"

namespace keima {
namespace {

constexpr int64_t kMaxMetricsBytes = 1 << 30;

// A head that not every network has is listed only once it has been trained.
void add_losses(const std::string& prefix, const std::optional<Losses>& losses,
                const Losses& trained, nlohmann::ordered_json& line) {
  const Losses values = losses.value_or(Losses());
  const auto add = [&](const std::string& name, double value) {
    line[prefix + name] = losses ? nlohmann::ordered_json(rounded(value, 1e6)) : nullptr;
  };
  add("loss", values.total);
  for (const Head& head : all_heads()) {
    if (head.is_required || trained.heads[head] > 0)
      add(std::string(head.name) + "_loss", values.heads[head]);
  }
  add("move_accuracy", values.accuracy);
}

}  // namespace

nlohmann::ordered_json to_json(const GenerationMetrics& metrics) {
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
  add_losses("", metrics.trained, metrics.trained, line);
  add_losses("fresh_", metrics.fresh, metrics.trained, line);
  const auto add = [&](const char* name, bool known, const auto& value) {
    line[name] = known ? nlohmann::ordered_json(value) : nullptr;
  };
  const auto games = static_cast<double>(metrics.new_games.games);
  add("game_length", games > 0, rounded(static_cast<double>(metrics.new_games.moves) / games, 10));
  add("black_winrate", games > 0, rounded(metrics.new_games.black_points / games, 1e3));
  line["selfplay_generation"] = metrics.selfplay_generation;
  const LatestRating rating = metrics.rating.value_or(LatestRating{});
  add("rated_generation", metrics.rating.has_value(), rating.generation);
  add("elo", metrics.rating.has_value(), rounded(rating.elo.elo, 10));
  add("elo_low", metrics.rating.has_value(), rounded(rating.elo.low(), 10));
  add("elo_high", metrics.rating.has_value(), rounded(rating.elo.high(), 10));
  add("trend", metrics.rating.has_value(), rating.trend);
  line["leg_rating_seconds"] = rounded(metrics.rating_seconds, 1e3);
  return line;
}

void append_metrics(const Path& path, const GenerationMetrics& metrics) {
  // Readers take the later line if a generation has two.
  bool is_retry = false;
  retry_if_stale(path, [&] {
    if (std::exchange(is_retry, true)) repair_metrics(path);
    const AppendFile file(path);
    file.write(to_json(metrics).dump() + "\n");
    file.sync();
  });
}

void repair_metrics(const Path& path) {
  if (!std::filesystem::exists(path)) return;
  const std::string text = read_file(path, kMaxMetricsBytes);
  if (!text.empty() && text.back() != '\n') write_file(path, text.substr(0, text.rfind('\n') + 1));
}

std::map<int, std::string> read_metrics(const Path& path) {
  std::map<int, std::string> lines;
  if (!std::filesystem::exists(path)) return lines;
  std::istringstream text(read_file(path, kMaxMetricsBytes));
  for (std::string line; std::getline(text, line);) {
    nlohmann::json json = nlohmann::json::parse(line, nullptr, false);
    if (json.is_object() && json["generation"].is_number() && json["seconds"].is_number() &&
        json["games"].is_number()) {
      lines[json["generation"]] = line;
    }
  }
  return lines;
}

std::map<int, RunTotals> totals_by_generation(const Path& path) {
  std::map<int, RunTotals> totals = {{0, {}}};
  for (const auto& [generation, line] : read_metrics(path)) {
    const nlohmann::json json = nlohmann::json::parse(line);
    totals[generation] = {"", generation, json["seconds"], json["games"]};
  }
  return totals;
}

void MeanLosses::add(const Losses& losses) {
  ++count_;
  const auto update = [&](double& mean, double value) { mean += (value - mean) / count_; };
  update(mean_.total, losses.total);
  update(mean_.accuracy, losses.accuracy);
  for (const Head& head : all_heads()) update(mean_.heads[head], losses.heads[head]);
}

std::optional<Losses> MeanLosses::mean() const {
  return count_ == 0 ? std::nullopt : std::optional(mean_);
}

}  // namespace keima
