#pragma once

#include <cstdint>
#include <optional>

#include "net/graph/architecture.h"
#include "net/graph/model.h"

namespace keima {

// Nothing for a graph that make_network did not make.
std::optional<Design> design_of(const Model& network);
// Nothing unless it has a design that can grow, as the residual and nested ones can.
std::optional<NetworkSize> growable_size(const Model& network);

// A network of at least that size, which gives the same outputs. Its new channels and blocks are
// random, and nothing reads them until training finds a use. The old one must have a growable_size.
Model grown(const Model& network, NetworkSize size, uint64_t seed);
// Whether those features are the network's own with more after them, which it can be given.
bool can_take_encoder(const Model& network, std::string_view encoder);
// It gives the new features no weight.
Model with_encoder(const Model& network, std::string_view encoder);
// The network with more heads, and its other outputs unchanged. It must have a design.
Model with_heads(const Model& network, const std::vector<HeadShape>& added, uint64_t seed);

}  // namespace keima
