#pragma once

#include <memory>
#include <string>
#include <vector>

#include "net/backend.h"
#include "net/model.h"

namespace keima {

// The instruction sets that this build has and this CPU can run, best first.
std::vector<std::string> cpu_vector_targets();

// Our own back end, in int16 or fp32. It works on the thread that calls `submit`.
// `vector_target` is one of cpu_vector_targets(), or "auto" for the best.
std::unique_ptr<Backend> make_cpu_backend(const Model& model, Precision precision,
                                          const std::string& vector_target = "auto");

}  // namespace keima
