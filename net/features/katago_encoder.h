#pragma once

#include "net/features/codec.h"
#include "net/graph/katago_format.h"

namespace keima::katago {

// Version 7 of KataGo's input features, which its model versions 8 to 17 take.
class FeatureEncoder final : public Encoder {
 public:
  explicit FeatureEncoder(bool assumes_suicide) : assumes_suicide_(assumes_suicide) {}

  int plane_count() const override { return kPlanes; }
  int global_count() const override { return kGlobals; }
  bool shows_scoring_rules() const override { return true; }
  uint64_t key(const Position& position) const override;
  void encode(const Position& position, Symmetry symmetry, std::span<uint32_t> planes,
              std::span<float> globals) const override;
  void encode_advantage(float doublings, std::span<float> globals) const override;

 private:
  bool assumes_suicide_;  // In finding pass-alive areas.
};

}  // namespace keima::katago
