#pragma once

#include "base/os/system.h"

namespace keima {

// It stands still during a suspension if a SuspensionWatch exists, and otherwise keeps real time.
class Stopwatch {
 public:
  double seconds() const { return running_seconds() - start_; }

 private:
  double start_ = running_seconds();
};

}  // namespace keima
