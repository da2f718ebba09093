#pragma once

#include <map>
#include <optional>

#include "app/compare/trial.h"
#include "train/run/run_folder.h"

namespace keima {

// Where things are in a comparison's folder, and the note of what its trials were trained with.
class ComparisonFolder {
 public:
  // Writes nothing. Throws if the folder has runs that a trial's settings did not make.
  ComparisonFolder(Path root, const std::vector<TrialSetup>& trials);

  // Makes the folder, keeps other comparisons out of it, and notes the trials.
  void open();

  RunFolder run(const TrialSetup& trial, int64_t seed) const;
  Path games() const { return root_ / "games"; }
  Path report() const { return root_ / "report.html"; }

 private:
  Path note() const { return root_ / "compare.json"; }
  Path runs(const TrialSetup& trial) const { return root_ / "runs" / trial.name; }
  void read_note();
  void enrol(const TrialSetup& trial);

  Path root_;
  std::map<std::string, Identity> trials_;
  std::optional<FileLock> lock_;
};

}  // namespace keima
