#pragma once

#include <string>

#include "base/os/files.h"
#include "net/eval/engine_options.h"
#include "net/graph/model.h"

namespace keima {

Model built_in_network();
// The path itself, or a run folder's latest network.
Path network_file(const Path& path);
// A file, a run folder, or "default" for the built-in network where no file has that name.
Model named_network(const std::string& name);

// Such as "native int16 (AVX2) on cpu, 2 threads", for resolved options. What is left to first
// contact is not named.
std::string describe(const EngineOptions& engine);
// The same, with what each GPU runs for this network and board.
std::string describe(const EngineOptions& engine, const Model& model, Shape shape);

}  // namespace keima
