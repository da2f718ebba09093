#pragma once

#include <cstdint>
#include <vector>

#include "net/graph/head_shape.h"
#include "net/graph/keima_format.h"
#include "net/graph/model.h"

namespace keima {

// A random residual network with global pooling. Its outputs, all for the side to move:
//   policy     spatial, 1   a logit for each point
//   pass       vector, 1    the logit of passing
//   value      vector, 3    logits of win, draw and loss
//   score      vector, 1    the final lead, in units of score_unit(area)
//   ownership  spatial, 1   tanh of it is 1 for our point and -1 for theirs
// The extra heads follow these, and only training reads them.
Model make_residual_network(int blocks, int channels, uint64_t seed,
                            const std::vector<HeadShape>& extra_heads = {},
                            std::string_view encoder = kDefaultEncoder);

// The heads that any network's outputs make up, in order.
std::vector<HeadShape> heads_of(const Model& model);
// The same without the four above.
std::vector<HeadShape> extra_heads_of(const Model& model);

// Pooled means do not grow with the board, so the score's unit must.
constexpr float score_unit(int area) { return static_cast<float>(area) / 4; }

}  // namespace keima
