#pragma once

#include "api/public/catalogue.h"
#include "net/eval/engine_options.h"
#include "net/graph/model.h"

// Quick figures for evaluations a second on 19x19. The engine must be resolved.
namespace keima {

double quick_rate(const Model& model, const EngineOptions& engine);
// For a network that need not be here. It times a few blocks of that design with random weights.
double estimated_rate(const TrunkDesign& trunk, const EngineOptions& engine);

}  // namespace keima
