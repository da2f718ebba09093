#pragma once

#include "train/run/checkpoint.h"

namespace keima {

// What a command asks for. It may be repeated by a scheduler, which must not undo its own work.
struct RollbackRequest {
  int generation = 0;
  bool is_forced = false;
  uint64_t settings_key = 0;  // Tells a forced rollback from the repeat of one.

  // For the checkpoints of the job that begins with it.
  std::string name() const;
};

// False if the run's unfinished job began with this rollback, and so only has to resume. Throws if,
// without force, it would set aside what has been trained since an earlier one to that generation.
bool is_rollback_due(const RunFolder& run, const RollbackRequest& request);

// Where the run would go on from after going back to that generation. Writes nothing, and throws if
// the run has no such network.
Checkpoint rollback_point(const RunFolder& run, int generation);

// Makes that the run's newest generation. All that came of later ones moves to a new folder under
// rolled-back/. The caller must hold the learner's lock. If it is killed on the way, the run
// refuses to resume until it is rolled back again.
void roll_back_run(const RunFolder& run, const Checkpoint& point);

}  // namespace keima
