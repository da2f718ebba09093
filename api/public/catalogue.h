#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>

// The networks that others publish and that Keima can fetch.
namespace keima {

// Enough of a network's design to build blocks that cost as much as its own.
struct TrunkDesign {
  int blocks = 0;
  int channels = 0;
  int bottleneck = 0;    // The width of a nested block's two inner blocks, or 0 if none are nested.
  int heads = 0;         // Of attention, or 0 for convolutions.
  int feed_forward = 0;  // The inner width of a transformer's SwiGLU.
};

struct Licence {
  std::string_view name;
  std::string_view url;
};

struct PublicNetwork {
  std::string_view name;
  std::string_view summary;
  std::string_view folder_url;  // With its last slash.
  std::string_view file_name;
  int64_t bytes = 0;
  std::string_view sha256;
  Licence licence;
  TrunkDesign trunk;
  int slowness = 1;  // About how many times as long as b10c128 it takes on a CPU, if longer.
  std::optional<int> elo = {};  // On KataGo's scale, at equal visits.
  // The evaluations a second on 19x19 from which `best` may pick it. With none, it never does.
  std::optional<double> needed_rate = {};
};

// Those with a rating are in order of it, with the highest last.
std::span<const PublicNetwork> public_networks();
// Null if none has that name.
const PublicNetwork* find_public_network(std::string_view name);

// The highest-rated network that runs at its needed rate, or null if none does. `rate_of` is asked
// only until one is found.
const PublicNetwork* best_public_network(
    const std::function<double(const PublicNetwork&)>& rate_of);

}  // namespace keima
