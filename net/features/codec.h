#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/position.h"
#include "core/symmetry.h"
#include "net/backend/backend.h"
#include "net/backend/packed_planes.h"
#include "net/features/evaluation.h"
#include "net/graph/model.h"

// Between positions and a network's numbers. A Model names its encoder and decoder.
namespace keima {

class Encoder {
 public:
  virtual ~Encoder() = default;

  virtual int plane_count() const = 0;
  virtual int global_count() const = 0;
  // How many words of packed planes a point takes.
  int word_count() const { return static_cast<int>(plane_words(plane_count())); }
  // Whether a network can tell territory scoring, the taxes and the button from plain area rules.
  virtual bool shows_scoring_rules() const { return false; }
  // A hash of everything that `encode` sees.
  virtual uint64_t key(const Position& position) const = 0;
  // Writes all of `planes`, which is [word_count(), area], with the points placed by the symmetry.
  virtual void encode(const Position& position, Symmetry symmetry, std::span<uint32_t> planes,
                      std::span<float> globals) const = 0;
  // Adds the playout advantage of the side to move to encoded globals, if they have a place for it.
  virtual void encode_advantage(float /*doublings*/, std::span<float> /*globals*/) const {}
};

class Decoder {
 public:
  virtual ~Decoder() = default;

  // The Model's outputs that `decode` reads.
  virtual OutputSet outputs(bool with_ownership) const = 0;
  // Undoes the symmetry that the row was encoded with. Throws if an output is not finite.
  virtual void decode(const Inference& inference, int row, Symmetry symmetry, bool with_ownership,
                      Evaluation& evaluation) const = 0;
};

// Throws if there is none of that name.
const Encoder& encoder_named(std::string_view name);
// The names that a new network may take its features from.
std::vector<std::string> encoders_for_new_networks();
const Encoder& default_encoder();

void resize_rows(const Encoder& encoder, Shape shape, int count, InputRows& rows);
void encode_row(const Encoder& encoder, const Position& position, Symmetry symmetry, int row,
                InputRows& rows);

// Both throw if the name is unknown or the graph does not fit it.
const Encoder& encoder_for(const Model& model);
std::unique_ptr<Decoder> make_decoder(const Model& model);

}  // namespace keima
