#pragma once

#include <map>
#include <nlohmann/json_fwd.hpp>
#include <vector>

#include "selfplay/game_record.h"
#include "train/rating/games.h"

namespace keima {

// The page with its data. With null it is empty, until a page that frames it calls `showReport`.
std::string report_html(const nlohmann::json& data);
// The data back from such a page, or null.
nlohmann::json report_data(std::string_view html);
bool is_report(const Path& file);
// A game as that data holds it.
nlohmann::json report_game(const GameRecord& game);

// Writes report.html, which train/report/ draws from the data that this gathers.
class ReportWriter {
 public:
  void write(const Path& path, const RatedRuns& rated);

 private:
  // Empty for a network that cannot be played.
  const std::vector<float>& opening_policy(const Path& network, const GameSpec& game);

  // A report is written again and again, and large networks are slow to load.
  std::map<Path, std::vector<float>> policies_;
};

// Keeps a run's report.html up to date during a job, at a small share of the job's time. A failure
// only gives a warning, since training matters more.
class LiveReport {
 public:
  // `seconds` is the time for which the job has been running.
  bool is_due(double seconds) const { return seconds >= next_seconds_; }
  void write(const RunFolder& run, const RatedRuns& rated, double seconds);

 private:
  ReportWriter writer_;
  double next_seconds_ = 0;
};

}  // namespace keima
