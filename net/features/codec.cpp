#include "net/features/codec.h"

#include "base/error.h"
#include "net/features/katago_encoder.h"
#include "net/features/keima_decoder.h"
#include "net/features/keima_encoder.h"
#include "net/graph/keima_format.h"

namespace keima {
namespace {

const Encoder& encoder_named(const std::string& name) {
  static const katago::FeatureEncoder plain(/*assumes_suicide=*/false);
  static const katago::FeatureEncoder cautious(/*assumes_suicide=*/true);
  static const KeimaEncoder basic(/*has_tactics=*/false);
  if (name == kKeimaFeatures) return keima_encoder();
  if (name == kBasicFeatures) return basic;
  if (name == katago::kFeatures) return plain;
  if (name == katago::kSuicideProofFeatures) return cautious;
  throw NewerFormatError("unknown input features '{}', which need a newer Keima", name);
}

}  // namespace

const Encoder& keima_encoder() {
  static const KeimaEncoder encoder;
  return encoder;
}

const Encoder& encoder_for(const Model& model) {
  const Encoder& encoder = encoder_named(model.encoder);
  if (model.input_channels(Op::planes) != encoder.plane_count() ||
      model.input_channels(Op::globals) != encoder.global_count()) {
    throw Error("the graph's inputs do not fit the features '{}'", model.encoder);
  }
  return encoder;
}

void encode_row(const Encoder& encoder, const Position& position, Symmetry symmetry, int row,
                InputRows& rows) {
  const int area = position.shape().area();
  const int globals = encoder.global_count();
  encoder.encode(position, symmetry, std::span(rows.planes).subspan(row * area, area),
                 std::span(rows.globals).subspan(row * globals, globals));
}

void resize_rows(const Encoder& encoder, Shape shape, int count, InputRows& rows) {
  rows.width = shape.width;
  rows.height = shape.height;
  rows.count = count;
  rows.planes.resize(count * shape.area());
  rows.globals.resize(count * encoder.global_count());
}

std::unique_ptr<Decoder> make_decoder(const Model& model) {
  if (model.decoder != kKeimaOutputs && model.decoder != katago::kOutputs)
    throw NewerFormatError("unknown output format '{}', which needs a newer Keima", model.decoder);
  return std::make_unique<KeimaDecoder>(model);
}

}  // namespace keima
