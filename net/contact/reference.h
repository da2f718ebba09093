#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/random.h"
#include "core/move.h"
#include "net/backend/backend.h"
#include "net/graph/model.h"

namespace keima {

// A batch for a device, which remembers the position in each of its rows.
struct CheckedBatch {
  Inference inference;
  std::vector<int> positions;
};

// How far a batch's outputs are from the reference.
struct Deviation {
  double error = 0;  // The largest, as a share of the size of a typical output. It may be infinite.
  std::string output = {};
};

// What the CPU gives in fp32 for a few positions on each board. It works them out when first asked.
class CpuReference {
 public:
  // The model must outlive it.
  explicit CpuReference(const Model& model);

  // The positions come in a new random order each time, so that stale or misplaced rows show.
  CheckedBatch make_batch(Shape shape, int rows, bool with_ownership);
  Deviation deviation(const CheckedBatch& batch);

 private:
  // One Inference of one row for each position.
  const std::vector<Inference>& answers(Shape shape);

  const Model& model_;
  std::unique_ptr<Backend> cpu_;
  Random random_{0};
  std::map<std::pair<int, int>, std::vector<Inference>> answers_;
};

}  // namespace keima
