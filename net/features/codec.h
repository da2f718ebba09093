#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "core/position.h"
#include "core/symmetry.h"
#include "net/backend/backend.h"
#include "net/features/evaluation.h"
#include "net/graph/model.h"

// Between positions and a network's numbers. A Model names its encoder and decoder.
namespace keima {

class Encoder {
 public:
  virtual ~Encoder() = default;

  virtual int plane_count() const = 0;
  virtual int global_count() const = 0;
  // A hash of everything that `encode` sees.
  virtual uint64_t key(const Position& position) const = 0;
  // One word of planes for each point, placed by the symmetry.
  virtual void encode(const Position& position, Symmetry symmetry, std::span<uint32_t> planes,
                      std::span<float> globals) const = 0;
};

class Decoder {
 public:
  virtual ~Decoder() = default;

  // Undoes the symmetry that the row was encoded with. Throws if an output is not finite.
  virtual void decode(const Inference& inference, int row, Symmetry symmetry, bool with_ownership,
                      Evaluation& evaluation) const = 0;
};

const Encoder& keima_encoder();

void resize_rows(const Encoder& encoder, Shape shape, int count, InputRows& rows);
void encode_row(const Encoder& encoder, const Position& position, Symmetry symmetry, int row,
                InputRows& rows);

// Both throw if the name is unknown or the graph does not fit it.
const Encoder& encoder_for(const Model& model);
std::unique_ptr<Decoder> make_decoder(const Model& model);

}  // namespace keima
