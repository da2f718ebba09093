#pragma once

#include "net/features/codec.h"

namespace keima {

// The outputs "keima-1", which net/graph/architecture.h describes, and KataGo's, which differ in
// the score.
class KeimaDecoder final : public Decoder {
 public:
  explicit KeimaDecoder(const Model& model);

  OutputSet outputs(bool with_ownership) const override;
  void decode(const Inference& inference, int row, Symmetry symmetry, bool with_ownership,
              Evaluation& evaluation) const override;

 private:
  int policy_;
  int pass_;
  int value_;
  int score_;
  int ownership_;
  bool scores_in_points_;
};

}  // namespace keima
