#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "net/eval/engine_options.h"
#include "net/eval/komi_adapter.h"
#include "net/features/codec.h"
#include "net/graph/head_shape.h"
#include "selfplay/game_record.h"

namespace keima {

// Labels positions with all of a network's heads, correcting for an unusual komi as play does. Many
// threads may use it at once, each with its own Inference.
class Teacher {
 public:
  struct Question {
    const Position* position = nullptr;
    int symmetry = 0;
  };

  // `engine` is resolved.
  Teacher(const Model& model, std::string name, const EngineOptions& engine);

  const std::string& name() const { return name_; }
  // A record that names this teacher, and has nothing else.
  GameRecord new_record() const;
  int useful_batch(Shape shape) const { return backend_->useful_rows(shape.width, shape.height); }

  // The boards must have one shape.
  std::vector<Label> label(std::span<const Question> questions, Inference& inference) const;

 private:
  struct OtherHead {
    HeadShape shape;
    int output = 0;
    int pass_output = 0;
  };

  static std::vector<float> read_head(const OtherHead& head, const Inference& inference, int row,
                                      Symmetry symmetry);

  std::string name_;
  bool knows_endings_;
  std::optional<KnownKomi> known_komi_;
  const Encoder& encoder_;
  std::unique_ptr<Decoder> decoder_;
  std::vector<OtherHead> other_heads_;
  std::unique_ptr<Backend> backend_;
};

}  // namespace keima
