#pragma once

#include "app/bench/benchmark.h"

namespace keima {

// Multiply-adds a second, on all threads together.
struct Peak {
  double int16 = 0;
  double fp32 = 0;
  double network = 0;  // Those that whole evaluations do in the engine's precision.
};

// For the native back end. The three take short turns, and each figure is from its fastest turn.
Peak measure_peak(const Model& model, const EngineOptions& engine, const InputRows& batch,
                  double seconds);

}  // namespace keima
