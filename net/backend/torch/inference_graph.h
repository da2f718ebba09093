#pragma once

#include "net/backend/torch/graph.h"

namespace keima {

// With its own copy of the weights: normalisation folded, and convolutions in that precision.
Graph inference_graph(const Model& model, at::Device device, Precision precision);

}  // namespace keima
