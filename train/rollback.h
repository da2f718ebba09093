#pragma once

#include "train/checkpoint.h"

namespace keima {

// Where the run would go on from after going back to that generation. Writes nothing, and throws if
// the run has no such network.
Checkpoint rollback_point(const RunFolder& run, int generation);

// Makes that the run's newest generation. All that came of later ones moves to a new folder under
// rolled-back/. The caller must hold the learner's lock. If it is killed on the way, the run
// refuses to resume until it is rolled back again.
void roll_back_run(const RunFolder& run, const Checkpoint& point);

}  // namespace keima
