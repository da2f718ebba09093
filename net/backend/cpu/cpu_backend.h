#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "net/backend/backend.h"
#include "net/graph/model.h"

namespace keima {

// The instruction sets that this build has and this CPU can run, best first.
std::vector<std::string> cpu_vector_targets();

// Our own back end, in int16 or fp32. It works on the thread that calls `submit`.
// `vector_target` is one of cpu_vector_targets(), or "auto" for the best.
std::unique_ptr<Backend> make_cpu_backend(const Model& model, Precision precision,
                                          const std::string& vector_target = "auto");

// The multiply-adds in that precision that such a back end does for one board, without padding.
double cpu_product_count(const Model& model, Precision precision, int width, int height);
// A call of the result does nothing but multiply and add for a moment, and gives how many times.
std::function<double()> cpu_peak_burst(Precision precision, const std::string& vector_target);

}  // namespace keima
