#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "net/graph/head_shape.h"
#include "net/graph/keima_format.h"
#include "net/graph/model.h"

namespace keima {

enum class Architecture : uint8_t {
  residual,     // Blocks of two 3x3 convolutions.
  nested,       // Each block takes half of the channels through two such blocks.
  hybrid,       // Nested, but every third block is a transformer's.
  transformer,  // Blocks of attention and a feed-forward layer.
};

constexpr std::array kArchitectures = {Architecture::residual, Architecture::nested,
                                       Architecture::hybrid, Architecture::transformer};
// In that order.
std::vector<std::string> architecture_names();

constexpr bool has_attention(Architecture architecture) {
  return architecture == Architecture::hybrid || architecture == Architecture::transformer;
}

struct NetworkSize {
  int blocks = 0;
  int channels = 0;

  bool operator==(const NetworkSize&) const = default;
};

// All that decides a graph.
struct Design {
  Architecture architecture = Architecture::residual;
  NetworkSize size;
  std::vector<HeadShape> extra_heads = {};
  std::string encoder = std::string(kDefaultEncoder);
};

// A random network with global pooling. Its outputs, all for the side to move:
//   policy     spatial, 1   a logit for each point
//   pass       vector, 1    the logit of passing
//   value      vector, 3    logits of win, draw and loss
//   score      vector, 1    the final lead, in units of score_unit(area)
//   ownership  spatial, 1   tanh of it is 1 for our point and -1 for theirs
// The extra heads follow these, and only training reads them.
Model make_network(const Design& design, uint64_t seed);
inline Model make_residual_network(int blocks, int channels, uint64_t seed,
                                   const std::vector<HeadShape>& extra_heads = {},
                                   std::string_view encoder = kDefaultEncoder) {
  return make_network(
      {Architecture::residual, {blocks, channels}, extra_heads, std::string(encoder)}, seed);
}

// The heads that any network's outputs make up, in order.
std::vector<HeadShape> heads_of(const Model& model);
// The same without the four above.
std::vector<HeadShape> extra_heads_of(const Model& model);

// Pooled means do not grow with the board, so the score's unit must.
constexpr float score_unit(int area) { return static_cast<float>(area) / 4; }

}  // namespace keima
