#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace keima {

// SplitMix64's finaliser: a bijection in which every input bit reaches every output bit.
constexpr uint64_t mix(uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9ULL;
  x = (x ^ (x >> 27)) * 0x94d049bb133111ebULL;
  return x ^ (x >> 31);
}

constexpr uint64_t kGoldenGamma = 0x9e3779b97f4a7c15ULL;

constexpr uint64_t mix(uint64_t a, uint64_t b) { return mix(mix(a + kGoldenGamma) + b); }

constexpr uint64_t hash_text(std::string_view text) {
  uint64_t hash = 0;
  for (const char c : text) hash = mix(hash, static_cast<uint8_t>(c));
  return hash;
}

// SplitMix64. The distributions are our own because the standard ones differ between libraries,
// and a seed must mean the same everywhere.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(mix(seed)) {}

  uint64_t next() { return mix(state_ += kGoldenGamma); }
  // In [0, bound).
  int64_t below(int64_t bound) { return static_cast<int64_t>(next() % bound); }
  // In (0, 1), so that its logarithm is finite.
  double uniform() { return (static_cast<double>(next() >> 12) + 0.5) * 0x1p-52; }
  bool chance(double probability) { return uniform() < probability; }

  double normal();
  double gumbel();
  double gamma(double shape);
  // An index, in proportion to its weight. At least one weight must be positive.
  int pick(std::span<const float> weights);

 private:
  uint64_t state_;
};

// Different on every call, in every process.
uint64_t fresh_seed();

}  // namespace keima
