#pragma once

#include <cstdint>
#include <optional>

#include "net/graph/head_shape.h"
#include "net/graph/model.h"

namespace keima {

struct NetworkSize {
  int blocks = 0;
  int channels = 0;

  bool operator==(const NetworkSize&) const = default;
};

// Nothing for a graph that make_residual_network did not make.
std::optional<NetworkSize> residual_size(const Model& network);

// A network of at least that size, which gives the same outputs. Its new channels and blocks are
// random, and nothing reads them until training finds a use. The old one must have a residual_size.
Model grown(const Model& network, NetworkSize size, uint64_t seed);
// The network with more heads, and its other outputs unchanged. It too must have a residual_size.
Model with_heads(const Model& network, const std::vector<HeadShape>& added, uint64_t seed);

}  // namespace keima
