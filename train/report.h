#pragma once

#include <map>
#include <vector>

#include "train/rating_games.h"

namespace keima {

// Writes report.html, which train/report/ draws from the data that this gathers.
class ReportWriter {
 public:
  void write(const Path& path, const RatedRuns& rated);

 private:
  const std::vector<float>& opening_policy(const Path& network, const GameOptions& game);

  // A report is written again and again, and large networks are slow to load.
  std::map<Path, std::vector<float>> policies_;
};

}  // namespace keima
